; A musttail call is not inlined, and neither is a function that makes one.

define void @leaf() {
  ret void
}

; CHECK-LABEL: @guaranteed(
; CHECK-NEXT: musttail call void @leaf()
define void @guaranteed() {
  musttail call void @leaf()
  ret void
}

define void @optional() {
  tail call void @leaf()
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @guaranteed()
; CHECK-NEXT: ret void
define void @caller() {
  call void @guaranteed()
  call void @optional()
  ret void
}
