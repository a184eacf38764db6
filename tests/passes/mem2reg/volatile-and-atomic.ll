; A slot with a volatile or atomic access stays in memory.

; CHECK-LABEL: @f(
; CHECK-NEXT: %volatile = alloca
; CHECK-NEXT: %atomic = alloca
; CHECK-NEXT: %filled = alloca
; CHECK-NEXT: store volatile
define void @f() {
  %volatile = alloca i32
  %atomic = alloca i32
  %filled = alloca i32
  %plain = alloca i32
  store volatile i32 1, ptr %volatile
  store atomic i32 1, ptr %atomic seq_cst, align 4
  store i32 1, ptr %filled
  call void @llvm.memset.p0.i64(ptr %filled, i8 0, i64 4, i1 true)
  store i32 1, ptr %plain
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
