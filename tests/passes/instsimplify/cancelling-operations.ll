; The second operation undoes the first.

; CHECK-LABEL: @plus_minus(
; CHECK-NEXT: ret i32 %x
define i32 @plus_minus(i32 %x, i32 %y) {
  %sum = add i32 %x, %y
  %result = sub i32 %sum, %y
  ret i32 %result
}

; CHECK-LABEL: @xor_twice(
; CHECK-NEXT: ret i32 %y
define i32 @xor_twice(i32 %x, i32 %y) {
  %mixed = xor i32 %x, %y
  %result = xor i32 %mixed, %x
  ret i32 %result
}

; CHECK-LABEL: @twice_minus_once(
; CHECK-NEXT: ret i32 %x
define i32 @twice_minus_once(i32 %x) {
  %twice = mul i32 %x, 2
  %result = sub i32 %twice, %x
  ret i32 %result
}

; CHECK-LABEL: @thrice_minus_once(
; CHECK: ret i32 %result
define i32 @thrice_minus_once(i32 %x) {
  %thrice = mul i32 %x, 3
  %result = sub i32 %thrice, %x
  ret i32 %result
}
