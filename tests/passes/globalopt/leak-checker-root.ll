; A stored pointer stays although nothing reads it, since leak checkers count it as a reference.

@pointer = internal global ptr null
@number = internal global i64 0

; CHECK-LABEL: @f(
; CHECK-NEXT: store ptr %block, ptr @pointer
; CHECK-NEXT: ret void
define void @f(ptr %block, i64 %size) {
  store ptr %block, ptr @pointer
  store i64 %size, ptr @number
  ret void
}
