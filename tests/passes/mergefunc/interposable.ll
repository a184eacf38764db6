; A weak function may be replaced, so it cannot stand in for its twin.

define weak i32 @weak() {
  ret i32 1
}

define internal i32 @first() {
  ret i32 1
}

define internal i32 @twin() {
  ret i32 1
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @weak()
; CHECK-NEXT: call i32 @first()
define void @caller() {
  call i32 @weak()
  call i32 @twin()
  ret void
}
