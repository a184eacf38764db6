; Code outside the link may derive from a class that is not hidden, or whose vtable or type info it can name.

@public = internal constant [1 x ptr] [ptr @method], !type !{i64 0, !"Public"}
@exported = constant [1 x ptr] [ptr @method], !type !{i64 0, !"Exported"}, !vcall_visibility !{i64 1}
@shared = internal constant [1 x ptr] [ptr @method], !type !{i64 0, !"_ZTS6Shared"}, !vcall_visibility !{i64 1}
@_ZTI6Shared = constant ptr null
@hidden = internal constant [1 x ptr] [ptr @method], !type !{i64 0, !"Hidden"}, !vcall_visibility !{i64 1}

; CHECK-LABEL: define i32 @calls_public(
; CHECK: call i32 %method()
define i32 @calls_public(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Public")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

; CHECK-LABEL: define i32 @calls_exported(
; CHECK: call i32 %method()
define i32 @calls_exported(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Exported")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

; CHECK-LABEL: define i32 @calls_shared(
; CHECK: call i32 %method()
define i32 @calls_shared(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"_ZTS6Shared")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

; CHECK-LABEL: define i32 @calls_hidden(
; CHECK: call i32 @method()
define i32 @calls_hidden(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Hidden")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

declare i32 @method()
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
