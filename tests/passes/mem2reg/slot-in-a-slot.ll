; Promoting the slot that holds an address frees the slot that it points to.

; CHECK-LABEL: @f(
; CHECK-NEXT: ret i32 7
define i32 @f() {
  %number = alloca i32
  %pointer = alloca ptr
  store ptr %number, ptr %pointer
  %address = load ptr, ptr %pointer
  store i32 7, ptr %address
  %value = load i32, ptr %number
  ret i32 %value
}
