; A check for a type that nothing has fails. A public type may have members outside the link, so its test passes.

; CHECK: call void @use(i1 false, i1 true)
define void @f(ptr %vtable) {
  %hidden = call i1 @llvm.type.test(ptr %vtable, metadata !"Class")
  %public = call i1 @llvm.public.type.test(ptr %vtable, metadata !"Class")
  call void @use(i1 %hidden, i1 %public)
  ret void
}

declare void @use(i1, i1)
declare i1 @llvm.type.test(ptr, metadata)
declare i1 @llvm.public.type.test(ptr, metadata)
