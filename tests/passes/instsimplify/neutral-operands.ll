; An operation with its neutral element, on either side, is the other operand.

; CHECK-LABEL: @f(
; CHECK-NEXT: ret i32 %x
define i32 @f(i32 %x) {
  %a = add i32 0, %x
  %b = sub i32 %a, 0
  %c = mul i32 %b, 1
  %d = sdiv i32 %c, 1
  %e = and i32 -1, %d
  %f = or i32 %e, %e
  %g = shl i32 %f, 0
  ret i32 %g
}

; Subtraction does not commute.
; CHECK-LABEL: @negate(
; CHECK-NEXT: sub i32 0, %x
define i32 @negate(i32 %x) {
  %result = sub i32 0, %x
  ret i32 %result
}
