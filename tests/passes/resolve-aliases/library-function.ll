; LLVM would give a call of `bcmp` the C library's meaning, which the caller of the alias did not ask for.

@compare = alias i32 (ptr, ptr, i64), ptr @bcmp
@order = alias i32 (ptr, ptr, i64), ptr @own

define i32 @bcmp(ptr %a, ptr %b, i64 %n) {
  ret i32 -1
}

define i32 @own(ptr %a, ptr %b, i64 %n) {
  ret i32 -1
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @compare(
; CHECK-NEXT: call i32 @own(
define void @caller(ptr %p) {
  call i32 @compare(ptr %p, ptr %p, i64 1)
  call i32 @order(ptr %p, ptr %p, i64 1)
  ret void
}
