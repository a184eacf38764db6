; A musttail call must be followed by a return, even if it never gets there.

; CHECK-LABEL: @guaranteed(
; CHECK-NEXT: musttail call void @abort()
; CHECK-NEXT: ret void
define void @guaranteed() {
  musttail call void @abort()
  ret void
}

; CHECK-LABEL: @optional(
; CHECK-NEXT: tail call void @abort()
; CHECK-NEXT: unreachable
define void @optional() {
  tail call void @abort()
  ret void
}

declare void @abort() noreturn
