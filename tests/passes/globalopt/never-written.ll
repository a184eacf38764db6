; A variable that is only read becomes a constant whose address does not matter.

; CHECK: @limit = internal unnamed_addr constant i32 7
@limit = internal global i32 7

define i32 @f() {
  %value = load i32, ptr @limit
  ret i32 %value
}
