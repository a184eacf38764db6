; A thunk could not pass variadic arguments on.

define void @variadic(i32 %x, ...) {
  call void @work(i32 %x, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 %x, i32 4, i32 3, i32 2, i32 1)
  ret void
}

; CHECK-LABEL: @variadic_twin(
; CHECK-NEXT: call void @work(
define void @variadic_twin(i32 %x, ...) {
  call void @work(i32 %x, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 %x, i32 4, i32 3, i32 2, i32 1)
  ret void
}

define void @fixed(i32 %x) {
  call void @work(i32 %x, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 %x, i32 4, i32 3, i32 2, i32 1)
  ret void
}

; CHECK-LABEL: @fixed_twin(
; CHECK-NEXT: tail call void @fixed(i32
define void @fixed_twin(i32 %x) {
  call void @work(i32 %x, i32 2, i32 3, i32 4, i32 5)
  call void @work(i32 %x, i32 4, i32 3, i32 2, i32 1)
  ret void
}

declare void @work(i32, i32, i32, i32, i32)
