; An optnone function is left alone.

; CHECK-LABEL: @unoptimized(
; CHECK-NEXT: add i32 1, 2
define i32 @unoptimized() noinline optnone {
  %sum = add i32 1, 2
  ret i32 %sum
}

; CHECK-LABEL: @optimized(
; CHECK-NEXT: ret i32 3
define i32 @optimized() {
  %sum = add i32 1, 2
  ret i32 %sum
}
