; Nothing unsigned is below zero, no stack slot is null, and a widened flag is the flag.

; CHECK: call void @use(i1 false, i1 %negative, i1 true, i1 %flag)
define void @f(i32 %x, i1 %flag) {
  %slot = alloca i32
  %below = icmp ult i32 %x, 0
  %negative = icmp slt i32 %x, 0
  %exists = icmp ne ptr %slot, null
  %wide = zext i1 %flag to i32
  %is_set = icmp ne i32 %wide, 0
  call void @use(i1 %below, i1 %negative, i1 %exists, i1 %is_set)
  ret void
}

declare void @use(i1, i1, i1, i1)
