; A callback that inlining makes direct is inlined in turn.

define internal i32 @apply(ptr %function) {
  %result = call i32 %function()
  ret i32 %result
}

define internal i32 @zero() {
  ret i32 0
}

; CHECK-LABEL: @main(
; CHECK-NEXT: ret i32 0
define i32 @main() {
  %status = call i32 @apply(ptr @zero)
  ret i32 %status
}
