; RUN: ingot opt -passes=ipsccp -S %s | FileCheck %s
; RUN: ingot opt -passes=ipsccp,deadargelim -S %s | FileCheck %s --check-prefix=TRIMMED

; CHECK-LABEL: @scale(
; CHECK-NEXT: mul i32 %x, 3
; TRIMMED: define {{.*}}@scale(i32 %{{[^,]*}})
define internal i32 @scale(i32 %x, i32 %factor) {
  %result = mul i32 %x, %factor
  ret i32 %result
}

; Other modules may pass anything.
; CHECK-LABEL: @public(
; CHECK-NEXT: mul i32 %x, %factor
; TRIMMED: define i32 @public(i32 %x, i32 %factor)
define i32 @public(i32 %x, i32 %factor) {
  %result = mul i32 %x, %factor
  ret i32 %result
}

define i32 @caller(i32 %x) {
  %a = call i32 @scale(i32 %x, i32 3)
  %b = call i32 @scale(i32 %a, i32 3)
  %c = call i32 @public(i32 %b, i32 3)
  ret i32 %c
}
