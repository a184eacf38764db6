; A busy call gets a guarded direct call for each candidate, and stays for all other pointers.

@steps = global [2 x ptr] [ptr @twice, ptr @negate]

define internal i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @negate(i32 %x) {
  %y = sub i32 0, %x
  ret i32 %y
}

; CHECK-LABEL: @main(
; CHECK: icmp eq ptr %step, @twice
; CHECK: [[A:%.*]] = call i32 @twice(i32 %i)
; CHECK: icmp eq ptr %step, @negate
; CHECK: [[B:%.*]] = call i32 @negate(i32 %i)
; CHECK: [[C:%.*]] = call i32 %step(i32 %i)
; CHECK: %y = phi i32 [ [[A]], {{.*}} ], [ [[B]], {{.*}} ], [ [[C]], {{.*}} ]{{$}}
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %odd = and i32 %i, 1
  %slot = getelementptr ptr, ptr @steps, i32 %odd
  %step = load ptr, ptr %slot
  %y = call i32 %step(i32 %i), !range !{i32 -8, i32 8}
  %total = add i32 %sum, %y
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret i32 %total
}
