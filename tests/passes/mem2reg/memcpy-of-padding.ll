; A copy moves every bit, which a load and a store of the fields would not if they leave a gap.

; CHECK-LABEL: @f(
; CHECK-NEXT: %gap = alloca i32
; CHECK-NEXT: %bit = alloca i8
; CHECK-NEXT: store i16
define void @f(ptr %out) {
  %gap = alloca i32
  %bit = alloca i8
  %full = alloca i32
  store i16 1, ptr %gap
  store i1 true, ptr %bit
  store i32 1, ptr %full
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %gap, i64 4, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %bit, i64 1, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %full, i64 4, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
