; A counter that only feeds itself goes.

; CHECK-LABEL: loop:
; CHECK-NEXT: %again = call i1 @more()
; CHECK-NEXT: br i1 %again
define void @f() {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

declare i1 @more()
