; An operand bundle describes the call, and would be lost with it.

define void @callee() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @callee() [ "deopt"
; CHECK-NEXT: ret void
define void @caller() {
  call void @callee() [ "deopt"(i32 1) ]
  call void @callee()
  ret void
}
