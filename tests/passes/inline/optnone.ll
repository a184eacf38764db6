; Nothing is inlined into an optnone function.

define void @callee() {
  ret void
}

; CHECK-LABEL: @unoptimized(
; CHECK-NEXT: call void @callee()
define void @unoptimized() noinline optnone {
  call void @callee()
  ret void
}

; CHECK-LABEL: @optimized(
; CHECK-NEXT: ret void
define void @optimized() {
  call void @callee()
  ret void
}
