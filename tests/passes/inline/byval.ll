; The inlined code works on a copy of a byval argument.

@original = global i32 0

define void @overwrite(ptr byval(i32) %copy) {
  store volatile i32 1, ptr %copy
  ret void
}

; CHECK-LABEL: @main(
; CHECK-NEXT: [[COPY:%.*]] = alloca i32
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 4 [[COPY]], ptr @original, i64 4, i1 false)
; CHECK-NEXT: store volatile i32 1, ptr [[COPY]]
define i32 @main() {
  call void @overwrite(ptr byval(i32) @original)
  %status = load i32, ptr @original
  ret i32 %status
}
