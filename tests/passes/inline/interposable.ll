; Another definition may replace a weak one. All ODR copies do the same.

define weak void @weak() {
  ret void
}

define linkonce_odr void @odr() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call void @weak()
; CHECK-NEXT: ret void
define void @caller() {
  call void @weak()
  call void @odr()
  ret void
}
