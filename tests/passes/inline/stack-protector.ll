; A protected buffer never moves into an unprotected frame, and a protected caller takes the stronger level.

define void @protected() sspstrong {
  %buffer = alloca [16 x i8]
  call void @use(ptr %buffer)
  ret void
}

; CHECK-LABEL: @unprotected(
; CHECK-NEXT: call void @protected()
define void @unprotected() {
  call void @protected()
  ret void
}

; CHECK: Function Attrs: sspstrong{{$}}
; CHECK-NEXT: @weaker(
; CHECK-NEXT: alloca
define void @weaker() ssp {
  call void @protected()
  ret void
}

declare void @use(ptr)
