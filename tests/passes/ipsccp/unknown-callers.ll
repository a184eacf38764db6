; Other modules, and whoever has a function's address, may pass anything.

@table = constant ptr @address_taken

; CHECK-LABEL: define i32 @public(
; CHECK-NEXT: ret i32 %x
define i32 @public(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: define internal i32 @address_taken(
; CHECK-NEXT: ret i32 %x
define internal i32 @address_taken(i32 %x) {
  ret i32 %x
}

; CHECK-LABEL: define internal i32 @private(
; CHECK-NEXT: ret i32 3
define internal i32 @private(i32 %x) {
  ret i32 %x
}

define void @caller() {
  call i32 @public(i32 3)
  call i32 @address_taken(i32 3)
  call i32 @private(i32 3)
  ret void
}
