; An array stays if an index, or its length, is not a constant.

; CHECK-LABEL: @f(
; CHECK-NEXT: %indexed = alloca
; CHECK-NEXT: %dynamic = alloca
; CHECK-NEXT: getelementptr i32, ptr %indexed
define void @f(i64 %n) {
  %indexed = alloca [4 x i32]
  %dynamic = alloca i32, i64 %n
  %fixed = alloca [4 x i32]
  %any = getelementptr i32, ptr %indexed, i64 %n
  %third = getelementptr i32, ptr %fixed, i64 2
  store i32 1, ptr %any
  store i32 1, ptr %dynamic
  store i32 1, ptr %third
  ret void
}
