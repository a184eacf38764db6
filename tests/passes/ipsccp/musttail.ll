; A function must return the very result of its musttail call.

define i32 @seven(ptr %p) {
  store i32 1, ptr %p
  ret i32 7
}

; CHECK-LABEL: @guaranteed(
; CHECK: ret i32 %result
define i32 @guaranteed(ptr %p) {
  %result = musttail call i32 @seven(ptr %p)
  ret i32 %result
}

; CHECK-LABEL: @optional(
; CHECK: ret i32 7
define i32 @optional(ptr %p) {
  %result = tail call i32 @seven(ptr %p)
  ret i32 %result
}
