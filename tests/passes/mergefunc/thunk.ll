; A large twin that must keep its address becomes a jump to the first copy.

define void @first() {
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  ret void
}

; CHECK-LABEL: @twin(
; CHECK-NEXT: tail call void @first()
; CHECK-NEXT: ret void
define void @twin() {
  call void @work(i32 1, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 5, i32 4, i32 3, i32 2, i32 1)
  ret void
}

declare void @work(i32, i32, i32, i32, i32)
