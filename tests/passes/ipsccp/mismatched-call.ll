; A call with another type than the function's counts as an unknown caller.

; CHECK-LABEL: @miscalled(
; CHECK-NEXT: ret i32 %x
define internal i32 @miscalled(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: @called(
; CHECK-NEXT: ret i32 3
define internal i32 @called(i32 %x) {
  ret i32 %x
}

define void @caller() {
  call i32 @miscalled(i32 3)
  call i32 (i32, ...) @miscalled(i32 4)
  call i32 @called(i32 3)
  ret void
}
