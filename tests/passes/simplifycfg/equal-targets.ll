; A branch with one target needs no condition. A loop's hints stay on it.

; CHECK-LABEL: loop:
; CHECK-NEXT: %count = phi i32 [ 0, %entry ], [ %next, %loop ]{{$}}
; CHECK: br label %loop, !llvm.loop
define void @f(i1 %flag) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
  %next = add i32 %count, 1
  br i1 %flag, label %loop, label %loop, !llvm.loop !0
}

!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}}
