; Stores and fills of a variable that nothing reads go.

@log = internal global [4 x i32] zeroinitializer

; CHECK-LABEL: @f(
; CHECK-NEXT: getelementptr
; CHECK-NEXT: ret void
define void @f(i64 %index, i32 %x) {
  %entry = getelementptr i32, ptr @log, i64 %index
  store i32 %x, ptr %entry
  call void @llvm.memset.p0.i64(ptr @log, i8 1, i64 16, i1 false)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
