; A load that reaches outside the initializer has no known value.

@pair = constant [2 x i16] [i16 1, i16 2]

; CHECK: call void @use(i64 %too_wide, i16 %before, i32 131073)
define void @f() {
  %too_wide = load i64, ptr @pair
  %before = load i16, ptr getelementptr (i8, ptr @pair, i64 -2)
  %whole = load i32, ptr @pair
  call void @use(i64 %too_wide, i16 %before, i32 %whole)
  ret void
}

declare void @use(i64, i16, i32)
