; Casts of integers and of null fold.

; CHECK-LABEL: @f(
; CHECK-NEXT: call void @use(i8 1, i32 255, i128 -1, i64 0, ptr null)
define void @f() {
  %trunc = trunc i32 257 to i8
  %zext = zext i8 -1 to i32
  %sext = sext i8 -1 to i128
  %address = ptrtoint ptr null to i64
  %pointer = inttoptr i64 0 to ptr
  call void @use(i8 %trunc, i32 %zext, i128 %sext, i64 %address, ptr %pointer)
  ret void
}

declare void @use(i8, i32, i128, i64, ptr)
