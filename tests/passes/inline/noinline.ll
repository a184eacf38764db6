; `noinline` counts on the function and on the call.

define void @refuses() noinline {
  ret void
}

define void @plain() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @refuses()
; CHECK-NEXT: call void @plain() #
; CHECK-NEXT: ret void
define void @caller() {
  call void @refuses()
  call void @plain() noinline
  call void @plain()
  ret void
}
