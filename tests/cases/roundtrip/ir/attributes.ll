; Every attribute, on declarations and on calls, and calling conventions of each size.
; `hybrid_patchable` is left out: LLVM 22 writes it but cannot read it back.
%big = type { [4 x i64] }

declare void @integers(i8 zeroext, i8 signext, i8 noext, i32 inreg, i32 noundef)
declare void @pointers(ptr noalias nonnull, ptr nofree, ptr nest, ptr readnone, ptr readonly, ptr writeonly, ptr writable dead_on_unwind, ptr dead_on_return)
declare void @sizes(ptr align 1, ptr align 4294967296, ptr dereferenceable(8), ptr dereferenceable_or_null(5000000000), ptr alignstack(16))
declare void @typed(ptr sret(%big), ptr byval([3 x i8]) align 2, ptr byref(i64), ptr preallocated(i32), ptr inalloca({ i8, i16 }))
declare void @swift(ptr swiftself, ptr swiftasync, ptr swifterror)
declare ptr @returns.argument(ptr returned)
declare noalias noundef nonnull align 16 dereferenceable(32) ptr @result()
declare zeroext inreg "on the result"="yes" i8 @small.result(i8 "on a parameter")
declare void @captures(ptr captures(none), ptr captures(address), ptr captures(address_is_null), ptr captures(provenance), ptr captures(read_provenance), ptr captures(address, provenance), ptr captures(ret: address, provenance), ptr captures(address_is_null, ret: address, read_provenance))
declare range(i1 0, -1) i1 @ranges(i8 range(i8 -128, 5), i32 range(i32 10, 2), i64 range(i64 -9223372036854775808, 9223372036854775807), <2 x i16> range(i16 0, 0))
declare range(i128 -1, 18446744073709551616) i128 @wide.ranges(i128 range(i128 0, 2), i65 range(i65 1, -18446744073709551616))
declare void @initializes(ptr initializes((0, 4)), ptr initializes((-8, -4), (0, 1), (16, 5000000000)))
declare nofpclass(nan inf) float @classes(float nofpclass(all), double nofpclass(snan pinf nzero psub nnorm), <2 x half> nofpclass(qnan ninf pzero nsub pnorm))

declare void @memory.none() memory(none)
declare void @memory.read() memory(read)
declare void @memory.all() memory(readwrite)
declare void @memory.arguments() memory(argmem: readwrite)
declare void @memory.mixed() memory(write, argmem: read, inaccessiblemem: none, errnomem: readwrite)
declare void @memory.target() memory(target_mem0: read, target_mem1: write)

declare ptr @allocate(i64, i64, i64 allocalign) allocsize(0, 1) allockind("alloc,zeroed,aligned") "alloc-family"="own"
declare ptr @reallocate(ptr allocptr, i64) allocsize(1) allockind("realloc,uninitialized")
declare ptr @allocate.first(i64) allocsize(0)
declare void @free(ptr allocptr) allockind("free")
declare void @tables() uwtable vscale_range(1, 16) alignstack(32)
declare void @sync.tables() uwtable(sync) vscale_range(2, 0)

declare void @inlining() alwaysinline inlinehint hot minsize optsize
declare void @unoptimized() noinline optnone cold naked
declare void @debuggable() optdebug optforfuzzing
declare void @facts() mustprogress nocallback nofree norecurse nosync nounwind speculatable willreturn nocreateundeforpoison
declare void @control() convergent nodivergencesource noduplicate nomerge noreturn returns_twice strictfp null_pointer_is_valid
declare void @machine() unnamed_addr fn_ret_thunk_extern jumptable nobuiltin nocf_check noimplicitfloat nonlazybind noredzone
declare void @hardening() safestack shadowcallstack speculative_load_hardening ssp
declare void @strong() sspstrong noprofile skipprofile
declare void @required() sspreq disable_sanitizer_instrumentation nosanitize_bounds nosanitize_coverage
declare void @sanitized() sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_numerical_stability sanitize_realtime sanitize_thread sanitize_type
declare void @blocking() sanitize_realtime_blocking
declare void @coroutine() presplitcoroutine coro_only_destroy_when_complete
declare void @strings() "key" "empty"="" "target-features"="+sse2,-avx" "bytes"="\FF\22"

declare fastcc void @fast()
declare coldcc void @cold()
declare ghccc void @ghc()
declare preserve_mostcc void @most()
declare preserve_nonecc void @none()
declare swifttailcc void @swift.tail()
declare x86_vectorcallcc void @vector()
declare win64cc void @windows()
declare riscv_vls_cc(128) void @riscv()
declare cc 1023 void @highest()

declare void @takes.preallocated(ptr preallocated(i32))

define void @calls(ptr %p) {
  %1 = call noundef align 8 ptr @allocate(i64 noundef range(i64 1, 9) 1, i64 2, i64 8) builtin nounwind memory(inaccessiblemem: readwrite) "site"="one"
  call cc 1023 void @highest() coro_elide_safe
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 4, i1 immarg false)
  call void asm "", "*m"(ptr elementtype(%big) %p)
  call void (...) %p(ptr byval(%big) %p, i8 signext 1)
  %setup = call token @llvm.call.preallocated.setup(i32 1)
  %slot = call ptr @llvm.call.preallocated.arg(token %setup, i32 0) preallocated(i32)
  call void @takes.preallocated(ptr preallocated(i32) %slot) [ "preallocated"(token %setup) ]
  ret void
}
