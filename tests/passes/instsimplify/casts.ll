; Widening and narrowing again is the original value. The other order loses bits.

; CHECK-LABEL: @widen_first(
; CHECK-NEXT: ret i8 %x
define i8 @widen_first(i8 %x) {
  %wide = sext i8 %x to i32
  %result = trunc i32 %wide to i8
  ret i8 %result
}

; CHECK-LABEL: @narrow_first(
; CHECK: ret i32 %result
define i32 @narrow_first(i32 %x) {
  %narrow = trunc i32 %x to i8
  %result = zext i8 %narrow to i32
  ret i32 %result
}
