; Only a fill with zeros is turned into values.

; CHECK: call void @use(i32 0, i32 %from_ones)
define void @f() {
  %zeros = alloca i32
  %ones = alloca i32
  call void @llvm.memset.p0.i64(ptr %zeros, i8 0, i64 4, i1 false)
  call void @llvm.memset.p0.i64(ptr %ones, i8 1, i64 4, i1 false)
  %from_zeros = load i32, ptr %zeros
  %from_ones = load i32, ptr %ones
  call void @use(i32 %from_zeros, i32 %from_ones)
  ret void
}

declare void @use(i32, i32)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
