; Storing the value that a variable has anyway does not change it.

; CHECK: @reset = internal unnamed_addr constant i32 7
; CHECK: @changed = internal unnamed_addr global i32 7
@reset = internal global i32 7
@changed = internal global i32 7

; CHECK-LABEL: @main(
; CHECK-NEXT: store i32 8, ptr @changed
define i32 @main() {
  store i32 7, ptr @reset
  store i32 8, ptr @changed
  %a = load i32, ptr @reset
  %b = load i32, ptr @changed
  %sum = add i32 %a, %b
  %status = sub i32 %sum, 15
  ret i32 %status
}
