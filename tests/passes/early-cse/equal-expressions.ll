; The second of two equal computations goes. The first keeps only the flags that both had.

; CHECK-LABEL: @f(
; CHECK-NEXT: %first = add nuw i32 %x, 1
; CHECK-NEXT: mul i32 %first, %first
define i32 @f(i32 %x) {
  %first = add nuw nsw i32 %x, 1
  %second = add nuw i32 %x, 1
  %result = mul i32 %first, %second
  ret i32 %result
}
