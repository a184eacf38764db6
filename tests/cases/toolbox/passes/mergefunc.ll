; RUN: ingot opt -passes=mergefunc,globaldce -S %s | FileCheck %s --implicit-check-not=@twin

define internal i32 @first(i32 %x) {
  %result = mul i32 %x, 3
  ret i32 %result
}

define internal i32 @twin(i32 %y) {
  %product = mul i32 %y, 3
  ret i32 %product
}

define internal i32 @different(i32 %x) {
  %result = mul i32 %x, 4
  ret i32 %result
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @first
; CHECK-NEXT: call i32 @first
; CHECK-NEXT: call i32 @different
define i32 @caller(i32 %x) {
  %a = call i32 @first(i32 %x)
  %b = call i32 @twin(i32 %a)
  %c = call i32 @different(i32 %b)
  ret i32 %c
}
