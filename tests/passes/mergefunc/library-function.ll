; LLVM would give the twin's callers the C library's meaning: that `bcmp` only says whether bytes differ.

define i32 @bcmp(ptr %a, ptr %b, i64 %n) {
  ret i32 -1
}

define internal i32 @first(ptr %a, ptr %b, i64 %n) {
  ret i32 -1
}

define internal i32 @twin(ptr %a, ptr %b, i64 %n) {
  ret i32 -1
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @first(
define i32 @caller(ptr %p) {
  %order = call i32 @twin(ptr %p, ptr %p, i64 1)
  ret i32 %order
}
