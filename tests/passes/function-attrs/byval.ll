; Passing by value reads the original, even if the callee ignores its copy.

define void @ignores(ptr byval(i32) %copy) {
  ret void
}

; CHECK: Function Attrs: {{.*}} memory(argmem: read)
; CHECK-NEXT: @passes(
define void @passes(ptr %p) {
  call void @ignores(ptr byval(i32) %p)
  ret void
}
