define internal i32 @small(i32 %x) {
  %result = add i32 %x, 1
  ret i32 %result
}

define i32 @refused(i32 %x) noinline {
  ret i32 %x
}

define weak i32 @replaceable(i32 %x) {
  ret i32 %x
}

define i32 @caller(i32 %x) {
  %a = call i32 @small(i32 %x)
  %b = call i32 @refused(i32 %a)
  %c = call i32 @replaceable(i32 %b)
  ret i32 %c
}
