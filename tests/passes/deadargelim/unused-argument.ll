; A parameter goes with the code that computed it, and the others keep their attributes.

; CHECK: define internal i32 @callee(i8 signext [[USED:%[^,]*]])
; CHECK-NEXT: sext i8 [[USED]]
define internal i32 @callee(i32 noundef %unused, i8 signext %used) {
  %result = sext i8 %used to i32
  ret i32 %result
}

; CHECK-LABEL: @main(
; CHECK-NEXT: call i32 @callee(i8 signext 0)
define i32 @main(i32 %count) {
  %square = mul i32 %count, %count
  %status = call i32 @callee(i32 noundef %square, i8 signext 0)
  ret i32 %status
}
