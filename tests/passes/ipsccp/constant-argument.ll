; A parameter becomes a constant if all calls agree on it.

; CHECK-LABEL: @scale(
; CHECK-NEXT: mul i32 %x, 3
define internal i32 @scale(i32 %x, i32 %factor) {
  %result = mul i32 %x, %factor
  ret i32 %result
}

define i32 @main() {
  %a = call i32 @scale(i32 1, i32 3)
  %b = call i32 @scale(i32 2, i32 3)
  %sum = add i32 %a, %b
  %status = sub i32 %sum, 9
  ret i32 %status
}
