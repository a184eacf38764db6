; A musttail call ties the signatures of caller and callee together.

; CHECK: define internal void @guaranteed_callee(i32 %unused)
define internal void @guaranteed_callee(i32 %unused) {
  ret void
}

; CHECK: define internal void @guaranteed_caller(i32 %unused)
define internal void @guaranteed_caller(i32 %unused) {
  musttail call void @guaranteed_callee(i32 0)
  ret void
}

; CHECK: define internal void @optional_callee()
define internal void @optional_callee(i32 %unused) {
  ret void
}

; CHECK: define internal void @optional_caller()
define internal void @optional_caller(i32 %unused) {
  tail call void @optional_callee(i32 0)
  ret void
}
