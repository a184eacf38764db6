; A very busy call binds a number that a function with a loop divides by. One that decides little is not bound.

define i32 @divides(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %y = urem i32 %i, %n
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret i32 %y
}

define i32 @mixes(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %y = xor i32 %i, %n
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 10
  br i1 %more, label %loop, label %done
done:
  ret i32 %y
}

; CHECK-LABEL: @main(
; CHECK: call i32 @divides.specialized(i32 3)
; CHECK-NEXT: call i32 @mixes(i32 3)
; CHECK: call i32 @divides(i32 5)
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %a = call i32 @divides(i32 3)
  call i32 @mixes(i32 3)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done, !prof !0
done:
  call i32 @divides(i32 5)
  ret i32 %a
}

; CHECK-LABEL: define internal i32 @divides.specialized(
; CHECK: urem i32 %i, 3

!0 = !{!"branch_weights", i32 400, i32 1}
