; Each folded result lets the next instruction fold.

; CHECK-LABEL: @chain(
; CHECK-NEXT: ret i32 42
define i32 @chain() {
  %six = add i32 2, 4
  %product = mul i32 %six, 7
  %large = icmp sgt i32 %product, 10
  %result = select i1 %large, i32 %product, i32 0
  ret i32 %result
}
