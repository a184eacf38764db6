; RUN: ingot opt -passes=constprop -S %s | FileCheck %s

; CHECK-LABEL: @chain(
; CHECK-NEXT: ret i32 42
define i32 @chain() {
  %six = add i32 2, 4
  %product = mul i32 %six, 7
  %large = icmp sgt i32 %product, 10
  %result = select i1 %large, i32 %product, i32 0
  ret i32 %result
}

; CHECK-LABEL: @left_alone(
; CHECK-NEXT: sdiv i32 1, 0
; CHECK-NEXT: sub i32 %x, %x
define i32 @left_alone(i32 %x) {
  %trap = sdiv i32 1, 0
  %zero = sub i32 %x, %x
  ret i32 %zero
}
