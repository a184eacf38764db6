; Any value may stand for poison, but an instruction need not dominate the edge that brings it.

; CHECK: call void @use(i32 %x, i32 %instruction)
define void @f(i32 %x, i1 %flag) {
entry:
  br i1 %flag, label %then, label %join
then:
  %next = add i32 %x, 1
  br label %join
join:
  %argument = phi i32 [ poison, %entry ], [ %x, %then ]
  %instruction = phi i32 [ poison, %entry ], [ %next, %then ]
  call void @use(i32 %argument, i32 %instruction)
  ret void
}

declare void @use(i32, i32)
