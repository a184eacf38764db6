; Other modules, and whoever has a function's address, call it with the old signature.

@table = constant ptr @address_taken

; CHECK: define void @public(i32 %unused)
define void @public(i32 %unused) {
  ret void
}

; CHECK: define internal void @address_taken(i32 %unused)
define internal void @address_taken(i32 %unused) {
  ret void
}

; CHECK: define internal void @private()
define internal void @private(i32 %unused) {
  ret void
}
