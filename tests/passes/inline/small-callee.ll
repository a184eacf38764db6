; Callees are inlined first, and one goes with its last call.

; CHECK-NOT: define internal
define internal i32 @increment(i32 %x) {
  %result = add i32 %x, 1
  ret i32 %result
}

define internal i32 @add_two(i32 %x) {
  %once = call i32 @increment(i32 %x)
  %twice = call i32 @increment(i32 %once)
  ret i32 %twice
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: [[ONCE:%.*]] = add i32 %x, 1
; CHECK-NEXT: [[TWICE:%.*]] = add i32 [[ONCE]], 1
; CHECK-NEXT: ret i32 [[TWICE]]
; CHECK-NOT: declare
define i32 @caller(i32 %x) {
  %result = call i32 @add_two(i32 %x)
  ret i32 %result
}
