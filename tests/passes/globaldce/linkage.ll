; A definition goes only if every other module that needs it has a copy.

; CHECK-NOT: define
; CHECK: define weak_odr void @instantiated(
; CHECK: define void @public(
define linkonce_odr void @template() {
  ret void
}

define available_externally void @copy() {
  ret void
}

define weak_odr void @instantiated() {
  ret void
}

define void @public() {
  ret void
}
