; `alwaysinline` overrides the size.

define void @large() {
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @large()
; CHECK-NEXT: call void @work(
define void @caller() {
  call void @large()
  call void @large() alwaysinline
  ret void
}

declare void @work(i32, i32, i32, i32, i32)
