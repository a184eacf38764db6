; Only a constant vtable is sure to hold its initial functions.

@writable = internal global [1 x ptr] [ptr @method], !type !{i64 0, !"Writable"}, !vcall_visibility !{i64 1}
@fixed = internal constant [1 x ptr] [ptr @method], !type !{i64 0, !"Fixed"}, !vcall_visibility !{i64 1}

; CHECK-LABEL: define i32 @calls_writable(
; CHECK: call i32 %method()
define i32 @calls_writable(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Writable")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

; CHECK-LABEL: define i32 @calls_fixed(
; CHECK: call i32 @method()
define i32 @calls_fixed(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Fixed")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

declare i32 @method()
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
