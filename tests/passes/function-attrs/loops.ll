; A loop may never end, and a function without a return never returns.

; CHECK: Function Attrs: nofree nosync nounwind memory(none)
; CHECK-NEXT: @may_loop(
define void @may_loop(i1 %again) {
  br label %loop
loop:
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

; CHECK: Function Attrs: nofree noreturn nosync nounwind memory(none)
; CHECK-NEXT: @spins(
define void @spins() {
  br label %loop
loop:
  br label %loop
}
