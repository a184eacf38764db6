; A variable of zeros that is never written stays in .bss, and its loads fold all the same.

@zeros = internal global [1024 x i32] zeroinitializer

; CHECK-LABEL: @main(
; CHECK-NEXT: ret i32 0
define i32 @main() {
  %status = load i32, ptr getelementptr (i32, ptr @zeros, i64 100)
  ret i32 %status
}
