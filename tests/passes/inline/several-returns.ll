; The results of a callee's returns meet in a phi.

define i32 @magnitude(i32 %x) {
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %negate, label %keep
negate:
  %negated = sub i32 0, %x
  ret i32 %negated
keep:
  ret i32 %x
}

; CHECK-LABEL: @main(
; CHECK-NOT: call
; CHECK: phi i32
define i32 @main(i32 %count) {
  %negative = sub i32 0, %count
  %positive = call i32 @magnitude(i32 %negative)
  %status = sub i32 %positive, %count
  ret i32 %status
}
