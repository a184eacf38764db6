; A cycle of calls is no reason to throw or touch memory, but it may never end.

; CHECK: Function Attrs: nofree nosync nounwind memory(none)
; CHECK-NEXT: @ping(
define void @ping(i1 %again) {
  br i1 %again, label %call, label %done
call:
  call void @pong(i1 %again)
  br label %done
done:
  ret void
}

; CHECK: Function Attrs: nofree nosync nounwind memory(none)
; CHECK-NEXT: @pong(
define void @pong(i1 %again) {
  call void @ping(i1 %again)
  ret void
}
