; A dynamic alloca would grow the caller's frame on every trip round a loop, and a large one for all of its life.

define void @dynamic(i64 %size) {
  %buffer = alloca i8, i64 %size
  call void @use(ptr %buffer)
  ret void
}

define void @large() {
  %buffer = alloca [65536 x i8]
  call void @use(ptr %buffer)
  ret void
}

define void @small() {
  %buffer = alloca [64 x i8]
  call void @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: @caller(
; CHECK: call void @dynamic(
; CHECK-NEXT: call void @large()
; CHECK-NOT: @small
define void @caller(i64 %size) {
  call void @dynamic(i64 %size)
  call void @large()
  call void @small()
  ret void
}

declare void @use(ptr)
