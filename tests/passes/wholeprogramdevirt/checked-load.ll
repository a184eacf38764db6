; A checked load becomes a direct call. Unless every call is known to use one, the other slots stay.

; CHECK: [ptr @first, ptr @second]
@vtable = internal constant [2 x ptr] [ptr @first, ptr @second], !type !{i64 0, !"Class"}, !vcall_visibility !{i64 1}

; CHECK-LABEL: define i32 @caller(
; CHECK: call i32 @second()
define i32 @caller(ptr %vtable) {
  %checked = call { ptr, i1 } @llvm.type.checked.load(ptr %vtable, i32 8, metadata !"Class")
  %method = extractvalue { ptr, i1 } %checked, 0
  %result = call i32 %method()
  ret i32 %result
}

declare i32 @first()
declare i32 @second()
declare { ptr, i1 } @llvm.type.checked.load(ptr, i32, metadata)
