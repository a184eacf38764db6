; Under -fvirtual-function-elimination a slot that no call loads is cleared. A variable offset may load any.

; CHECK: @by_constant = {{.*}} [ptr null, ptr @second]
; CHECK: @by_variable = {{.*}} [ptr @first, ptr @second]
@by_constant = internal constant [2 x ptr] [ptr @first, ptr @second], !type !{i64 0, !"Constant"}, !vcall_visibility !{i64 1}
@by_variable = internal constant [2 x ptr] [ptr @first, ptr @second], !type !{i64 0, !"Variable"}, !vcall_visibility !{i64 1}
@objects = constant [2 x ptr] [ptr @by_constant, ptr @by_variable]

define i32 @constant_offset(ptr %vtable) {
  %checked = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 8, metadata !"Constant")
  %method = extractvalue { ptr, i1 } %checked, 0
  %result = call i32 %method()
  ret i32 %result
}

define i32 @variable_offset(ptr %vtable, i32 %offset) {
  %checked = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 %offset, metadata !"Variable")
  %method = extractvalue { ptr, i1 } %checked, 0
  %result = call i32 %method()
  ret i32 %result
}

declare i32 @first()
declare i32 @second()
declare { ptr, i1 } @llvm.type.checked.load(ptr, i32, metadata)

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"Virtual Function Elim", i32 1}
