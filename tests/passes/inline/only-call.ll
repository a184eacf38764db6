; A large callee moves into its only caller. One that would have to be copied stays.

define internal void @private() {
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  ret void
}

define void @public() {
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-COUNT-2: call void @work(
; CHECK-NEXT: call void @public()
define void @caller() {
  call void @private()
  call void @public()
  ret void
}

declare void @work(i32, i32, i32, i32, i32)
