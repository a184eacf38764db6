; Nothing follows from a body that another may replace. Another copy of an ODR function may be less optimized.

; CHECK: define weak void @weak() {
define weak void @weak() {
  ret void
}

; CHECK: define linkonce_odr void @odr() {
define linkonce_odr void @odr() {
  ret void
}

; CHECK: define void @caller() {
define void @caller() {
  call void @weak()
  ret void
}

; CHECK: Function Attrs: {{.*}}nounwind
; CHECK-NEXT: @exact(
define void @exact() {
  ret void
}
