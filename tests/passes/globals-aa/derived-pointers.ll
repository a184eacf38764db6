; A pointer that comes from a variable is never said to stay out of it, however long the way.

@array = internal global [64 x i32] zeroinitializer
@own = internal thread_local global i32 0

; CHECK-LABEL: @fill(
; CHECK: store i32 1, ptr %p1, align 4, !alias.scope
; CHECK: store i32 2, ptr %p20, align 4{{$|, !alias.scope}}
; CHECK: store i32 3, ptr %mine, align 4{{$|, !alias.scope}}
; CHECK: store i32 4, ptr %out, align 4, !noalias
define void @fill(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p1 = getelementptr i32, ptr @array, i32 %i
  %p2 = getelementptr i32, ptr %p1, i32 %i
  %p3 = getelementptr i32, ptr %p2, i32 %i
  %p4 = getelementptr i32, ptr %p3, i32 %i
  %p5 = getelementptr i32, ptr %p4, i32 %i
  %p6 = getelementptr i32, ptr %p5, i32 %i
  %p7 = getelementptr i32, ptr %p6, i32 %i
  %p8 = getelementptr i32, ptr %p7, i32 %i
  %p9 = getelementptr i32, ptr %p8, i32 %i
  %p10 = getelementptr i32, ptr %p9, i32 %i
  %p11 = getelementptr i32, ptr %p10, i32 %i
  %p12 = getelementptr i32, ptr %p11, i32 %i
  %p13 = getelementptr i32, ptr %p12, i32 %i
  %p14 = getelementptr i32, ptr %p13, i32 %i
  %p15 = getelementptr i32, ptr %p14, i32 %i
  %p16 = getelementptr i32, ptr %p15, i32 %i
  %p17 = getelementptr i32, ptr %p16, i32 %i
  %p18 = getelementptr i32, ptr %p17, i32 %i
  %p19 = getelementptr i32, ptr %p18, i32 %i
  %p20 = getelementptr i32, ptr %p19, i32 %i
  %mine = call ptr @llvm.threadlocal.address(ptr @own)
  store i32 1, ptr %p1
  store i32 2, ptr %p20
  store i32 3, ptr %mine
  store i32 4, ptr %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}
