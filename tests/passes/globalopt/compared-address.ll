; A variable whose address is compared becomes constant, but must not be merged with an equal one.

; CHECK: @sentinel = internal constant i32 1
@sentinel = internal global i32 1

define i1 @f(ptr %p) {
  %result = icmp eq ptr %p, @sentinel
  ret i1 %result
}
