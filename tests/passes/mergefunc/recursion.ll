; Two functions that each call themselves are equal.

define internal void @first() {
  call void @first()
  ret void
}

define internal void @twin() {
  call void @twin()
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @first()
define i32 @caller() {
  call void @twin()
  ret i32 0
}
