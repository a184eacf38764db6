; Where variadic arguments are found depends on the fixed ones before them.

; CHECK: define internal void @variadic(i32 %unused, ...)
define internal void @variadic(i32 %unused, ...) {
  ret void
}

; CHECK: define internal void @fixed()
define internal void @fixed(i32 %unused) {
  ret void
}
