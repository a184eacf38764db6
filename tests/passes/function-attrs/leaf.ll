; A function that only computes gets every attribute.

; CHECK: Function Attrs: nofree nosync nounwind willreturn memory(none)
; CHECK-NEXT: @square(
define i32 @square(i32 %x) {
  %result = mul i32 %x, %x
  ret i32 %result
}
