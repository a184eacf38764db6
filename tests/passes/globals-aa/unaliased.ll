; A store through a pointer cannot reach a variable whose address is never taken. Other scopes stay.

@factor = internal global i32 1

define void @set(i32 %x) {
  store i32 %x, ptr @factor
  ret void
}

; CHECK-LABEL: @fill(
; CHECK: load i32, ptr @factor, align 4, !alias.scope [[OURS:![0-9]+]]{{$}}
; CHECK: store i32 %value, ptr %slot, align 4, !noalias [[BOTH:![0-9]+]]{{$}}
; CHECK: [[OURS]] = !{[[SCOPE:![0-9]+]]}
; CHECK: [[BOTH]] = !{!{{[0-9]+}}, [[SCOPE]]}
define void @fill(ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %value = load i32, ptr @factor
  %slot = getelementptr i32, ptr %out, i32 %i
  store i32 %value, ptr %slot, !noalias !{!0}
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}

!0 = distinct !{!0, !1}
!1 = distinct !{!1}
