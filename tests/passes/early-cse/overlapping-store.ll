; A store through the same base changes only the bytes that it covers.

; CHECK: call void @use(i32 1, i32 %overwritten)
define void @f(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 4
  %last_byte = getelementptr i8, ptr %p, i64 7
  store i32 1, ptr %p
  store i32 2, ptr %second
  store i8 3, ptr %last_byte
  %kept = load i32, ptr %p
  %overwritten = load i32, ptr %second
  call void @use(i32 %kept, i32 %overwritten)
  ret void
}

declare void @use(i32, i32)
