; The first member is at the address of the whole.

; CHECK: call void @use(ptr %p, ptr %second)
define void @f(ptr %p) {
  %first = getelementptr { i32, i32 }, ptr %p, i64 0, i32 0
  %second = getelementptr { i32, i32 }, ptr %p, i64 0, i32 1
  call void @use(ptr %first, ptr %second)
  ret void
}

declare void @use(ptr, ptr)
