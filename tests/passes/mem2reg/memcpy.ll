; A copy into a slot becomes a load for each field, with the alignment that the source has there.

@source = global [2 x i32] [i32 5, i32 5], align 8

; CHECK-LABEL: @main(
; CHECK-NOT: alloca
; CHECK: [[A:%.*]] = load i32, {{.*}} align 8
; CHECK: [[B:%.*]] = load i32, {{.*}} align 4
; CHECK-NEXT: sub i32 [[A]], [[B]]
define i32 @main() {
  %pair = alloca [2 x i32]
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr align 8 @source, i64 8, i1 false)
  %second = getelementptr i8, ptr %pair, i64 4
  %a = load i32, ptr %pair
  %b = load i32, ptr %second
  %result = sub i32 %a, %b
  ret i32 %result
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
