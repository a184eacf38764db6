; A function with a library function's name keeps its early exit, since a new call would get the library's meaning.

declare void @work(i32, i32, i32, i32, i32, i32, i32, i32)

define i32 @toascii(i32 %x) {
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  ret i32 1
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret i32 1
}

define i32 @other(i32 %x) {
  %is_small = icmp ult i32 %x, 3
  br i1 %is_small, label %fast, label %slow
fast:
  ret i32 1
slow:
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  call void @work(i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x, i32 %x)
  ret i32 1
}

; CHECK-LABEL: @caller(
; CHECK-NOT: icmp ult i32 %i, 3
; CHECK: call i32 @toascii(i32 %i)
; CHECK: icmp ult i32 %y, 3
define i32 @caller() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %y = call i32 @toascii(i32 %i) nobuiltin
  %z = call i32 @other(i32 %y)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done, !prof !0
done:
  ret i32 %z
}

!0 = !{!"branch_weights", i32 400, i32 1}
