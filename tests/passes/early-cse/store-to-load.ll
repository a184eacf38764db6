; A load gets the stored value, if it has that value's type.

; CHECK: call void @use(i32 %x, i16 %narrower)
define void @f(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %same = load i32, ptr %p
  %narrower = load i16, ptr %p
  call void @use(i32 %same, i16 %narrower)
  ret void
}

declare void @use(i32, i16)
