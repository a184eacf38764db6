; `allocsize` names a parameter by position, and `swiftself` ties one to a register.

; CHECK: define internal ptr @allocate(i32 %unused, i64 %size)
define internal ptr @allocate(i32 %unused, i64 %size) allocsize(1) {
  ret ptr null
}

; CHECK: define internal void @method(ptr swiftself %unused)
define internal void @method(ptr swiftself %unused) {
  ret void
}

; CHECK: define internal void @plain()
define internal ptr @plain(i32 %unused, i64 %size) {
  ret ptr null
}
