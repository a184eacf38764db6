; Two functions that look alike are equal only if what they call is.

define internal i32 @one() {
  ret i32 1
}

define internal i32 @also_one() {
  ret i32 1
}

define internal i32 @two() {
  ret i32 2
}

define internal i32 @calls_one() {
  %result = call i32 @one()
  ret i32 %result
}

define internal i32 @calls_also_one() {
  %result = call i32 @also_one()
  ret i32 %result
}

define internal i32 @calls_two() {
  %result = call i32 @two()
  ret i32 %result
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @calls_one()
; CHECK-NEXT: call i32 @calls_two()
define void @caller() {
  call i32 @calls_also_one()
  call i32 @calls_two()
  ret void
}
