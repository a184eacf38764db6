; Follows the definitions of @fatbin and @entries.

; Zero, version, language, flags, address, name, size, and two fields for managed variables.
%long_entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }
; Up to clang 19: address, name, size, flags.
%short_entry = type { ptr, ptr, i64, i32 }

@wrapper = internal global { i32, i32, ptr, ptr } { i32 1180844977, i32 1, ptr @fatbin, ptr null }, section ".nvFatBinSegment", align 8
@handle = internal global ptr null
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @cuda.register, ptr null }]

declare ptr @__cudaRegisterFatBinary(ptr)
declare void @__cudaRegisterFatBinaryEnd(ptr)
declare void @__cudaUnregisterFatBinary(ptr)
declare i32 @__cudaRegisterFunction(ptr, ptr, ptr, ptr, i32, ptr, ptr, ptr, ptr, ptr)
declare void @__cudaRegisterVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)
declare i32 @atexit(ptr)

define internal void @cuda.register() {
start:
  %handle = call ptr @__cudaRegisterFatBinary(ptr @wrapper)
  store ptr %handle, ptr @handle
  br label %next
next:
  %index = phi i64 [ 0, %start ], [ %following, %one ]
  %slot = getelementptr ptr, ptr @entries, i64 %index
  %entry = load ptr, ptr %slot
  %is_end = icmp eq ptr %entry, null
  br i1 %is_end, label %end, label %one
one:
  call void @cuda.register_entry(ptr %handle, ptr %entry)
  %following = add i64 %index, 1
  br label %next
end:
  call void @__cudaRegisterFatBinaryEnd(ptr %handle)
  %ignored = call i32 @atexit(ptr @cuda.unregister)
  ret void
}

define internal void @cuda.register_entry(ptr %handle, ptr %entry) {
start:
  %first = load i64, ptr %entry, align 1
  %is_long = icmp eq i64 %first, 0
  %long_fields = getelementptr %long_entry, ptr %entry, i64 0, i32 4
  %long_flags = getelementptr %long_entry, ptr %entry, i64 0, i32 3
  %short_flags = getelementptr %short_entry, ptr %entry, i64 0, i32 3
  %fields = select i1 %is_long, ptr %long_fields, ptr %entry
  %flags_field = select i1 %is_long, ptr %long_flags, ptr %short_flags
  %name_field = getelementptr %short_entry, ptr %fields, i64 0, i32 1
  %size_field = getelementptr %short_entry, ptr %fields, i64 0, i32 2
  %address = load ptr, ptr %fields, align 1
  %name = load ptr, ptr %name_field, align 1
  %size = load i64, ptr %size_field, align 1
  %flags = load i32, ptr %flags_field, align 1
  %is_kernel = icmp eq i64 %size, 0
  br i1 %is_kernel, label %kernel, label %data
kernel:
  %ignored = call i32 @__cudaRegisterFunction(ptr %handle, ptr %address, ptr %name, ptr %name, i32 -1, ptr null, ptr null, ptr null, ptr null, ptr null)
  ret void
data:
  ; clang has no managed variables for CUDA, and CUDA 12 dropped the other kinds, texture and surface references.
  %kind = and i32 %flags, 7
  %is_plain = icmp eq i32 %kind, 0
  br i1 %is_plain, label %variable, label %done
variable:
  %above_kind = lshr i32 %flags, 3
  %is_extern = and i32 %above_kind, 1
  %above_extern = lshr i32 %flags, 4
  %is_constant = and i32 %above_extern, 1
  call void @__cudaRegisterVar(ptr %handle, ptr %address, ptr %name, ptr %name, i32 %is_extern, i64 %size, i32 %is_constant, i32 0)
  br label %done
done:
  ret void
}

define internal void @cuda.unregister() {
  %handle = load ptr, ptr @handle
  call void @__cudaUnregisterFatBinary(ptr %handle)
  ret void
}
