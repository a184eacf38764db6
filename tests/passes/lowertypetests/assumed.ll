; A test that is only assumed becomes true.

@vtable = constant ptr null, !type !{i64 0, !"Class"}

; CHECK-LABEL: define void @f(
; CHECK-NEXT: call void @llvm.assume(i1 true)
define void @f(ptr %vtable) {
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Class")
  call void @llvm.assume(i1 %has_type)
  ret void
}

declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
