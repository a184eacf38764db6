; A cold or minsize caller takes nothing that is larger than the call.

define void @callee() {
  call void @work(i32 1, i32 2, i32 3)
  ret void
}

; CHECK-LABEL: @cold(
; CHECK-NEXT: call void @callee()
define void @cold() cold {
  call void @callee()
  ret void
}

; CHECK-LABEL: @minsize(
; CHECK-NEXT: call void @callee()
define void @minsize() minsize {
  call void @callee()
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: call void @work(
define void @plain() {
  call void @callee()
  ret void
}

declare void @work(i32, i32, i32)
