; Blocks that only reach each other go.

; CHECK-LABEL: @f(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 1
; CHECK-NEXT: }
define i32 @f(i1 %flag) {
entry:
  br label %exit
orphan:
  %self = add i32 %self, 1
  br i1 %flag, label %orphan, label %exit
exit:
  %result = phi i32 [ 1, %entry ], [ %self, %orphan ]
  ret i32 %result
}
