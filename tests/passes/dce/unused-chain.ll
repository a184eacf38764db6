; What only dead instructions use is dead too.

; CHECK-LABEL: @f(
; CHECK-NEXT: ret i32 %x
define i32 @f(i32 %x, ptr %p) {
  %loaded = load i32, ptr %p
  %sum = add i32 %loaded, %x
  %product = mul i32 %sum, %sum
  ret i32 %x
}
