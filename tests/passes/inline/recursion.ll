; A function that calls itself is not inlined. A cycle of two becomes such a function.

define void @itself() {
  call void @itself()
  ret void
}

define void @ping() {
  call void @pong()
  ret void
}

; CHECK-LABEL: define void @pong(
; CHECK-NEXT: call void @pong()
define void @pong() {
  call void @ping()
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @itself()
define void @caller() {
  call void @itself()
  ret void
}
