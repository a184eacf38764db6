; Reading a variadic argument moves on to the next.

; CHECK-LABEL: @f(
; CHECK-NEXT: %skipped = va_arg
; CHECK-NEXT: ret void
define void @f(ptr %list) {
  %skipped = va_arg ptr %list, i32
  %peeked = load i32, ptr %list
  ret void
}
