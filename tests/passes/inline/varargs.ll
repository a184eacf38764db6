; A variadic function finds its arguments through its own frame.

define void @variadic(i32 %x, ...) {
  ret void
}

define void @fixed(i32 %x) {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: @variadic(
; CHECK-NEXT: ret void
define void @caller() {
  call void (i32, ...) @variadic(i32 1, i32 2)
  call void @fixed(i32 1)
  ret void
}
