; Globals that only use each other go, with the declarations that they need.

; CHECK-NOT: @dead
; CHECK: define internal void @called(
; CHECK-NOT: @dead
@dead.table = internal constant ptr @dead.function

define internal void @dead.function() {
  call void @dead.declaration(ptr @dead.table)
  ret void
}

declare void @dead.declaration(ptr)

define internal void @called() {
  ret void
}

define void @public() {
  call void @called()
  ret void
}
