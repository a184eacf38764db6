; Once a function names a global itself, it no longer touches only its arguments' memory. Calls must not say so either.

@variable = global i32 0

; CHECK: define internal void @set({{.*}}) [[WIDENED:#[0-9]+]]
; CHECK-NEXT: store i32 1, ptr @variable
define internal void @set(ptr %p) memory(argmem: write) {
  store i32 1, ptr %p
  ret void
}

; CHECK: call void @set(ptr @variable) [[WIDENED]]
; CHECK: attributes [[WIDENED]] = { memory(write,
define void @caller() {
  call void @set(ptr @variable) memory(argmem: write)
  ret void
}
