; Each field becomes a value of its own.

; CHECK-LABEL: @f(
; CHECK-NEXT: sub i32 %x, %y
define i32 @f(i32 %x, i32 %y) {
  %pair = alloca { i32, i32 }
  %second = getelementptr { i32, i32 }, ptr %pair, i64 0, i32 1
  store i32 %x, ptr %pair
  store i32 %y, ptr %second
  %a = load i32, ptr %pair
  %b = load i32, ptr %second
  %result = sub i32 %a, %b
  ret i32 %result
}
