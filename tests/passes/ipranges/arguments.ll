; A comparison is decided if it comes out the same for all that the callers pass.

declare void @use(i1, i1, i1, i1, i1)

; CHECK-LABEL: @check(
; CHECK: call void @use(i1 true, i1 false, i1 true, i1 true, i1 %unknown)
define internal void @check(i32 %x) {
  %below = icmp ult i32 %x, 256
  %equal = icmp eq i32 %x, 256
  %signed = icmp slt i32 %x, 256
  %positive = icmp sgt i32 %x, -1
  %unknown = icmp ult i32 %x, 255
  call void @use(i1 %below, i1 %equal, i1 %signed, i1 %positive, i1 %unknown)
  ret void
}

define internal void @forward(i32 %x) {
  call void @check(i32 %x)
  ret void
}

define void @caller(i32 %x, i8 %byte) {
  %masked = and i32 %x, 7
  %wide = zext i8 %byte to i32
  call void @check(i32 %masked)
  call void @forward(i32 %wide)
  ret void
}
