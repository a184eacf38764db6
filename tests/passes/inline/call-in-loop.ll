; A callee that is too large for a call that runs once is worth inlining in a loop.

define void @callee() {
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @callee()
; CHECK: loop:
; CHECK-NEXT: call void @work(
define void @caller(i1 %again) {
  call void @callee()
  br label %loop
loop:
  call void @callee()
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

declare void @work(i32, i32, i32, i32, i32)
