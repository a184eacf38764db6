; RUN: ingot opt -passes=early-cse -S %s | FileCheck %s --check-prefixes=CHECK,KEPT
; RUN: ingot opt -passes=early-cse,dce -S %s | FileCheck %s

; CHECK-LABEL: @twice(
; KEPT-NEXT: %unused
; CHECK-NEXT: %first = add i32 %x, 1
; CHECK-NEXT: store i32 %first
; CHECK-NEXT: mul i32 %first, %first
define i32 @twice(i32 %x, ptr %p) {
  %unused = xor i32 %x, 5
  %first = add nsw i32 %x, 1
  %second = add i32 %x, 1
  store i32 %first, ptr %p
  %loaded = load i32, ptr %p
  %result = mul i32 %loaded, %second
  ret i32 %result
}
