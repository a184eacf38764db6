; Two arguments may be one address, but no argument points into this function's frame.

; CHECK: call void @use(i32 1, i32 %through_p)
define void @f(ptr %p, ptr %q) {
  %slot = alloca i32
  store i32 1, ptr %slot
  store i32 2, ptr %p
  store i32 3, ptr %q
  %local = load i32, ptr %slot
  %through_p = load i32, ptr %p
  call void @use(i32 %local, i32 %through_p)
  ret void
}

declare void @use(i32, i32)
