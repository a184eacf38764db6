; A parameter that a function hands to itself unchanged is as constant as its first call.

; CHECK-LABEL: @count_down(
; CHECK: sub i32 %n, 2
define internal i32 @count_down(i32 %n, i32 %step) {
  %is_done = icmp eq i32 %n, 0
  br i1 %is_done, label %done, label %again
again:
  %less = sub i32 %n, %step
  %result = call i32 @count_down(i32 %less, i32 %step)
  ret i32 %result
done:
  ret i32 %n
}

define i32 @main() {
  %status = call i32 @count_down(i32 10, i32 2)
  ret i32 %status
}
