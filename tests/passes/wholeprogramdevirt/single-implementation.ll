; A call becomes direct if every vtable of its type has the same function in the slot, counted from the address point.

@base = internal constant [3 x ptr] [ptr null, ptr @shared, ptr @base_own], !type !{i64 8, !"Base"}, !vcall_visibility !{i64 1}
@derived = internal constant [3 x ptr] [ptr null, ptr @shared, ptr @derived_own], !type !{i64 8, !"Base"}, !vcall_visibility !{i64 1}

; CHECK-LABEL: define i32 @not_overridden(
; CHECK: call i32 @shared()
define i32 @not_overridden(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Base")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

; CHECK-LABEL: define i32 @overridden(
; CHECK: call i32 %method()
define i32 @overridden(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Base")
  call void @llvm.assume(i1 %has_type)
  %slot = getelementptr i8, ptr %vtable, i64 8
  %method = load ptr, ptr %slot
  %result = call i32 %method()
  ret i32 %result
}

declare i32 @shared()
declare i32 @base_own()
declare i32 @derived_own()
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
