; A phi is placed where two stores meet.

; CHECK-LABEL: @f(
; CHECK-NOT: alloca
; CHECK: [[VALUE:%.*]] = phi i32 [ 1, %entry ], [ 2, %other ]
; CHECK-NEXT: ret i32 [[VALUE]]
define i32 @f(i1 %flag) {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  br i1 %flag, label %other, label %join
other:
  store i32 2, ptr %slot
  br label %join
join:
  %value = load i32, ptr %slot
  ret i32 %value
}
