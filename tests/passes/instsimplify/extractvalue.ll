; A member is found through the insertions of others.

; CHECK-LABEL: @f(
; CHECK-NEXT: ret i32 %x
define i32 @f(i32 %x, i32 %y) {
  %half = insertvalue { i32, i32 } poison, i32 %x, 0
  %pair = insertvalue { i32, i32 } %half, i32 %y, 1
  %first = extractvalue { i32, i32 } %pair, 0
  ret i32 %first
}

; An insertion into the member changes it.
; CHECK-LABEL: @overlapping(
; CHECK: ret { i32 } %member
define { i32 } @overlapping({ i32 } %inner, i32 %y) {
  %outer = insertvalue { { i32 } } poison, { i32 } %inner, 0
  %changed = insertvalue { { i32 } } %outer, i32 %y, 0, 0
  %member = extractvalue { { i32 } } %changed, 0
  ret { i32 } %member
}
