; A type is known only where its assumption has run.

@vtable = internal constant [1 x ptr] [ptr @method], !type !{i64 0, !"Class"}, !vcall_visibility !{i64 1}

; CHECK: %known = call i32 @method()
; CHECK: %unknown = call i32 %method()
define void @f(ptr %vtable, i1 %flag) {
  %method = load ptr, ptr %vtable
  br i1 %flag, label %then, label %join
then:
  %has_type = call i1 @llvm.type.test(ptr %vtable, metadata !"Class")
  call void @llvm.assume(i1 %has_type)
  %known = call i32 %method()
  br label %join
join:
  %unknown = call i32 %method()
  ret void
}

declare i32 @method()
declare i1 @llvm.type.test(ptr, metadata)
declare void @llvm.assume(i1)
