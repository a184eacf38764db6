; Follows the definitions of %entry, @entries, @table and @descriptor. The runtime wants the entries in one array.

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @openmp.register, ptr null }]

declare void @__tgt_register_lib(ptr)
declare void @__tgt_unregister_lib(ptr)
declare i32 @atexit(ptr)

define internal void @openmp.register() {
start:
  br label %next
next:
  %index = phi i64 [ 0, %start ], [ %following, %one ]
  %slot = getelementptr ptr, ptr @entries, i64 %index
  %source = load ptr, ptr %slot
  %is_end = icmp eq ptr %source, null
  br i1 %is_end, label %end, label %one
one:
  %fields = load %entry, ptr %source, align 1
  %target = getelementptr %entry, ptr @table, i64 %index
  store %entry %fields, ptr %target
  %following = add i64 %index, 1
  br label %next
end:
  call void @__tgt_register_lib(ptr @descriptor)
  %ignored = call i32 @atexit(ptr @openmp.unregister)
  ret void
}

define internal void @openmp.unregister() {
  call void @__tgt_unregister_lib(ptr @descriptor)
  ret void
}
