; An optnone function keeps its virtual calls.

@vtable = internal constant [1 x ptr] [ptr @method], !type !{i64 0, !"Class"}, !vcall_visibility !{i64 1}

; CHECK-LABEL: define i32 @unoptimized(
; CHECK: call i32 %method()
define i32 @unoptimized(ptr %object) noinline optnone {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Class")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

; CHECK-LABEL: define i32 @optimized(
; CHECK: call i32 @method()
define i32 @optimized(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Class")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

declare i32 @method()
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
