; A phi that brings only one value, or itself, is that value.

; CHECK-LABEL: @f(
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @f(i32 %x, i1 %again) {
entry:
  br label %loop
loop:
  %value = phi i32 [ %x, %entry ], [ %value, %loop ]
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %value
}
