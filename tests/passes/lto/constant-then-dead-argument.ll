; An argument that ipsccp makes constant is left for deadargelim to remove.

; CHECK: define internal i32 @scale(i32 [[X:%[^,]*]])
; CHECK-NEXT: mul i32 [[X]], 3
define internal i32 @scale(i32 %x, i32 %factor) noinline {
  %result = mul i32 %x, %factor
  ret i32 %result
}

define i32 @caller(i32 %x) {
  %result = call i32 @scale(i32 %x, i32 3)
  ret i32 %result
}
