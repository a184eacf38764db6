; RUN: ingot opt -passes=instsimplify -S %s | FileCheck %s

; CHECK-LABEL: @minus_itself(
; CHECK-NEXT: ret i32 0
define i32 @minus_itself(i32 %x) {
  %result = sub i32 %x, %x
  ret i32 %result
}

; CHECK-LABEL: @minus_zero(
; CHECK-NEXT: ret i32 %x
define i32 @minus_zero(i32 %x) {
  %result = sub i32 %x, 0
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

; A NaN minus itself is not zero.
; CHECK-LABEL: @floats(
; CHECK-NEXT: fsub
define float @floats(float %x) {
  %result = fsub float %x, %x
  ret float %result
}
