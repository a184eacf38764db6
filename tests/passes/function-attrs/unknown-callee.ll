; A caller can promise only what a declaration promises.

declare void @unknown()
declare void @safe() nounwind

; CHECK: define void @calls_unknown() {
define void @calls_unknown() {
  call void @unknown()
  ret void
}

; CHECK: define void @calls_pointer(ptr %target) {
define void @calls_pointer(ptr %target) {
  call void %target()
  ret void
}

; CHECK: Function Attrs: nounwind{{$}}
; CHECK-NEXT: @calls_safe(
define void @calls_safe() {
  call void @safe()
  ret void
}
