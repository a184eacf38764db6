; A pure virtual function is never the target.

@abstract = internal constant [1 x ptr] [ptr @__cxa_pure_virtual], !type !{i64 0, !"Shape"}, !vcall_visibility !{i64 1}
@concrete = internal constant [1 x ptr] [ptr @area], !type !{i64 0, !"Shape"}, !vcall_visibility !{i64 1}

; CHECK-LABEL: define i32 @caller(
; CHECK: call i32 @area()
define i32 @caller(ptr %object) {
  %vtable = load ptr, ptr %object
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Shape")
  call void @llvm.assume(i1 %has_type)
  %method = load ptr, ptr %vtable
  %result = call i32 %method()
  ret i32 %result
}

declare void @__cxa_pure_virtual()
declare i32 @area()
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
