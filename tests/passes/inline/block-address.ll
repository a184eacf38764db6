; The address of a label belongs to one copy of its function.

define ptr @takes_address() {
  br label %here
here:
  ret ptr blockaddress(@takes_address, %here)
}

define ptr @plain() {
  br label %here
here:
  ret ptr null
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call ptr @takes_address()
; CHECK-NEXT: ret void
define void @caller() {
  call ptr @takes_address()
  call ptr @plain()
  ret void
}
