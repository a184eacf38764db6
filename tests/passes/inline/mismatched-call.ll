; A call with another type or convention than the function's is left as it is.

define void @callee(i32 %x) {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @callee()
; CHECK-NEXT: call fastcc void @callee(i32 1)
; CHECK-NEXT: ret void
define void @caller() {
  call void @callee()
  call fastcc void @callee(i32 1)
  call void @callee(i32 1)
  ret void
}
