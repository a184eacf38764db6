; Nothing runs after a call that never returns.

; CHECK-LABEL: @f(
; CHECK-NEXT: call void @abort()
; CHECK-NEXT: unreachable
define void @f(ptr %p) {
  call void @abort()
  store i32 1, ptr %p
  ret void
}

declare void @abort() noreturn
