; What a callee does to its argument, the caller does to whatever it passes.

@variable = global i32 0

define void @set(ptr %p) {
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: define void @set(
; CHECK: Function Attrs: {{.*}} memory(none)
; CHECK-NEXT: @passes_slot(
define void @passes_slot() {
  %slot = alloca i32
  call void @set(ptr %slot)
  ret void
}

; CHECK: Function Attrs: {{.*}} memory(write, argmem: none,
; CHECK-NEXT: @passes_global(
define void @passes_global() {
  call void @set(ptr @variable)
  ret void
}
