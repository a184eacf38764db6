; A division by zero and a shift by the whole width have no value to fold to.

; CHECK-LABEL: @f(
; CHECK-NEXT: sdiv i32 1, 0
; CHECK-NEXT: shl i32 1, 32
; CHECK-NEXT: call void @use(i32 %by_zero, i32 %too_far, i32 1, i32 -2147483648)
define void @f() {
  %by_zero = sdiv i32 1, 0
  %too_far = shl i32 1, 32
  %by_one = sdiv i32 1, 1
  %in_range = shl i32 1, 31
  call void @use(i32 %by_zero, i32 %too_far, i32 %by_one, i32 %in_range)
  ret void
}

declare void @use(i32, i32, i32, i32)
