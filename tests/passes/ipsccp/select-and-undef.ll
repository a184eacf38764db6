; A select is constant if both arms are, and undef agrees with any constant.

; CHECK-LABEL: @callee(
; CHECK-NEXT: call void @use(i32 5, i32 %differing)
define internal void @callee(i32 %agreeing, i32 %differing) {
  call void @use(i32 %agreeing, i32 %differing)
  ret void
}

define void @caller(i1 %flag) {
  %five = select i1 %flag, i32 5, i32 undef
  %either = select i1 %flag, i32 5, i32 6
  call void @callee(i32 %five, i32 %either)
  ret void
}

declare void @use(i32, i32)
