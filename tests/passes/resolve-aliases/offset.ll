; An alias into the middle of a variable is not another name of that variable.

@pair = global [2 x i32] zeroinitializer
@first = alias i32, ptr @pair
@second = alias i32, ptr getelementptr (i8, ptr @pair, i64 4)

; CHECK: call void @use(ptr @pair, ptr @second)
define void @f() {
  call void @use(ptr @first, ptr @second)
  ret void
}

declare void @use(ptr, ptr)
