; Callers of a twin call the first copy. Names do not matter, but constants and flags do.

define internal i32 @first(i32 %x) {
  %result = mul i32 %x, 3
  ret i32 %result
}

define internal i32 @twin(i32 %y) {
  %product = mul i32 %y, 3
  ret i32 %product
}

define internal i32 @other_constant(i32 %x) {
  %result = mul i32 %x, 4
  ret i32 %result
}

define internal i32 @other_flags(i32 %x) {
  %result = mul nsw i32 %x, 3
  ret i32 %result
}

; CHECK-LABEL: @main(
; CHECK-NEXT: call i32 @first(
; CHECK-NEXT: call i32 @first(
; CHECK-NEXT: call i32 @other_constant(
; CHECK-NEXT: call i32 @other_flags(
define i32 @main() {
  %a = call i32 @first(i32 1)
  %b = call i32 @twin(i32 %a)
  %c = call i32 @other_constant(i32 %b)
  %d = call i32 @other_flags(i32 %c)
  %status = sub i32 %d, 108
  ret i32 %status
}
