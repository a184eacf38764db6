; Functions that are optnone or naked, and coroutines before their split, are left alone.

; CHECK-LABEL: @unoptimized(
; CHECK-NEXT: add i32 1, 2
define i32 @unoptimized() noinline optnone {
  %sum = add i32 1, 2
  ret i32 %sum
}

; CHECK-LABEL: @naked(
; CHECK-NEXT: add i32 1, 2
define i32 @naked() naked {
  %sum = add i32 1, 2
  ret i32 %sum
}

; CHECK-LABEL: @coroutine(
; CHECK-NEXT: add i32 1, 2
define i32 @coroutine() presplitcoroutine {
  %sum = add i32 1, 2
  ret i32 %sum
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: ret i32 3
define i32 @plain() {
  %sum = add i32 1, 2
  ret i32 %sum
}
