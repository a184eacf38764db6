; Follows the definitions of @bundle, @handle and @entries. Objects of clang's old driver share the handle: whichever
; constructor finds it null registers the bundle, and whichever destructor finds it set unregisters that.

; Zero, version, language, flags, address, name, size, alignment or dimension, and a managed variable's pointer.
%long_entry = type { i64, i16, i16, i32, ptr, ptr, i64, i64, ptr }
; Up to clang 19: address, name, size, flags, dimension.
%short_entry = type { ptr, ptr, i64, i32, i32 }

@wrapper = internal global { i32, i32, ptr, ptr } { i32 1212764230, i32 1, ptr @bundle, ptr null }, section ".hipFatBinSegment", align 8
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @hip.register, ptr null }]

declare ptr @__hipRegisterFatBinary(ptr)
declare void @__hipUnregisterFatBinary(ptr)
declare i32 @__hipRegisterFunction(ptr, ptr, ptr, ptr, i32, ptr, ptr, ptr, ptr, ptr)
declare void @__hipRegisterVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)
declare void @__hipRegisterManagedVar(ptr, ptr, ptr, ptr, i64, i32)
declare void @__hipRegisterSurface(ptr, ptr, ptr, ptr, i32, i32)
declare void @__hipRegisterTexture(ptr, ptr, ptr, ptr, i32, i32, i32)
declare i32 @atexit(ptr)

define internal void @hip.register() {
start:
  %known = load ptr, ptr @handle
  %is_first = icmp eq ptr %known, null
  br i1 %is_first, label %first, label %registered
first:
  %new = call ptr @__hipRegisterFatBinary(ptr @wrapper)
  store ptr %new, ptr @handle
  br label %registered
registered:
  %handle = load ptr, ptr @handle
  br label %next
next:
  %index = phi i64 [ 0, %registered ], [ %following, %one ]
  %slot = getelementptr ptr, ptr @entries, i64 %index
  %entry = load ptr, ptr %slot
  %is_end = icmp eq ptr %entry, null
  br i1 %is_end, label %end, label %one
one:
  call void @hip.register_entry(ptr %handle, ptr %entry)
  %following = add i64 %index, 1
  br label %next
end:
  %ignored = call i32 @atexit(ptr @hip.unregister)
  ret void
}

define internal void @hip.register_entry(ptr %handle, ptr %entry) {
start:
  %first = load i64, ptr %entry, align 1
  %is_long = icmp eq i64 %first, 0
  %long_fields = getelementptr %long_entry, ptr %entry, i64 0, i32 4
  %long_flags = getelementptr %long_entry, ptr %entry, i64 0, i32 3
  %short_flags = getelementptr %short_entry, ptr %entry, i64 0, i32 3
  ; Both hosts are little-endian, so the low half of the long form comes first.
  %long_data = getelementptr %long_entry, ptr %entry, i64 0, i32 7
  %short_data = getelementptr %short_entry, ptr %entry, i64 0, i32 4
  %fields = select i1 %is_long, ptr %long_fields, ptr %entry
  %flags_field = select i1 %is_long, ptr %long_flags, ptr %short_flags
  %data_field = select i1 %is_long, ptr %long_data, ptr %short_data
  %name_field = getelementptr %short_entry, ptr %fields, i64 0, i32 1
  %size_field = getelementptr %short_entry, ptr %fields, i64 0, i32 2
  %address = load ptr, ptr %fields, align 1
  %name = load ptr, ptr %name_field, align 1
  %size = load i64, ptr %size_field, align 1
  %flags = load i32, ptr %flags_field, align 1
  %data = load i32, ptr %data_field, align 1
  %kind = and i32 %flags, 7
  %above_kind = lshr i32 %flags, 3
  %is_extern = and i32 %above_kind, 1
  %above_extern = lshr i32 %flags, 4
  %is_constant = and i32 %above_extern, 1
  %above_constant = lshr i32 %flags, 5
  %is_normalized = and i32 %above_constant, 1
  %is_kernel = icmp eq i64 %size, 0
  br i1 %is_kernel, label %kernel, label %not_kernel
kernel:
  %ignored = call i32 @__hipRegisterFunction(ptr %handle, ptr %address, ptr %name, ptr %name, i32 -1, ptr null, ptr null, ptr null, ptr null, ptr null)
  ret void
not_kernel:
  switch i32 %kind, label %done [ i32 0, label %variable  i32 1, label %managed  i32 2, label %surface  i32 3, label %texture ]
variable:
  call void @__hipRegisterVar(ptr %handle, ptr %address, ptr %name, ptr %name, i32 %is_extern, i64 %size, i32 %is_constant, i32 0)
  ret void
managed:
  ; The link has refused a short entry of this kind.
  %pointer_field = getelementptr %long_entry, ptr %entry, i64 0, i32 8
  %pointer = load ptr, ptr %pointer_field, align 1
  call void @__hipRegisterManagedVar(ptr %handle, ptr %pointer, ptr %address, ptr %name, i64 %size, i32 %data)
  ret void
surface:
  call void @__hipRegisterSurface(ptr %handle, ptr %address, ptr %name, ptr %name, i32 %data, i32 %is_extern)
  ret void
texture:
  call void @__hipRegisterTexture(ptr %handle, ptr %address, ptr %name, ptr %name, i32 %data, i32 %is_normalized, i32 %is_extern)
  ret void
done:
  ret void
}

define internal void @hip.unregister() {
start:
  %handle = load ptr, ptr @handle
  %is_gone = icmp eq ptr %handle, null
  br i1 %is_gone, label %done, label %unregister
unregister:
  call void @__hipUnregisterFatBinary(ptr %handle)
  store ptr null, ptr @handle
  br label %done
done:
  ret void
}
