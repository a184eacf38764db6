; Modules for verify.rs. Each starts with `;; valid`, or with a part of the error that it must get.

;; valid
declare void @f(ptr sret(i32) inreg, ptr byval([2 x i8]), ptr nest) noinline optnone
declare ptr @g(ptr returned writable, i64, i32) allocsize(1, 2) memory(argmem: write)
declare <2 x i32> @h(<4 x i16> returned)

;; exclude each other
declare void @f(ptr byval(i8) sret(i8))

;; exclude each other
declare void @f(ptr byref(i8) inreg)

;; exclude each other
declare void @f(ptr readnone readonly)

;; exclude each other
declare void @f(ptr readonly writeonly)

;; exclude each other
declare void @f(ptr readonly writable)

;; exclude each other
declare void @f(ptr inalloca(i8) readonly)

;; exclude each other
declare zeroext signext i8 @f()

;; exclude each other
declare void @f() noinline alwaysinline

;; exclude each other
declare void @f() noinline optnone optsize

;; exclude each other
declare void @f() optdebug minsize

;; exclude each other
declare void @f() sanitize_realtime sanitize_realtime_blocking

;; `optnone` needs `noinline`
declare void @f() optnone

;; more than one parameter has `returned`
declare ptr @f(ptr returned, ptr returned)

;; `returned` needs the result's type
declare i64 @f(ptr returned)

;; `sret` applies only to the first two
declare void @f(i8, i8, ptr sret(i8))

;; `sret` needs a void result
declare i8 @f(ptr sret(i8))

;; `inalloca` applies only to the last
declare void @f(ptr inalloca(i8), i8)

;; `byval` needs a type that has a size
%unknown = type opaque
declare void @f(ptr byval({ i8, %unknown }))

;; `writable` needs a function that may write
declare void @f(ptr writable) memory(read)

;; `allocsize` must name integers
declare ptr @f(i64, ptr) allocsize(0, 1)

;; `allocsize` must name integers
declare ptr @f(i64) allocsize(1)

;; valid
define void @f(ptr %g) {
  call void (...) %g(ptr nonnull %g, i8 signext 1) builtin
  call void asm "", "*m"(ptr elementtype(i8) %g)
  ret void
}

;; `nonnull` does not fit the type, on parameter 2
define void @f(ptr %g) {
  call void (...) %g(ptr %g, i8 nonnull 1)
  ret void
}

;; `noundef` does not fit the type, on the result
define void @f(ptr %g) {
  call noundef void %g()
  ret void
}

;; `elementtype` applies only
define void @f(ptr %g) {
  call void %g(ptr elementtype(i8) %g)
  ret void
}

;; `immarg` applies only
define void @f(ptr %g) {
  call void %g(i8 immarg 1)
  ret void
}

;; `immarg` excludes
define void @f() {
  call i8 @llvm.abs.i8(i8 1, i1 immarg noundef false)
  ret void
}

;; valid
@own = thread_local global i8 0
define void @f(ptr %p, ptr addrspace(1) %q, <2 x i8> %v, <2 x ptr> %w) {
  %slot = alloca i8
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.lifetime.end.p0(ptr poison)
  call void @llvm.memcpy.p0.p1.i32(ptr %p, ptr addrspace(1) %q, i32 1, i1 false)
  call { <2 x i8>, <2 x i1> } @llvm.uadd.with.overflow.v2i8(<2 x i8> %v, <2 x i8> %v)
  call i8 @llvm.vector.reduce.add.v2i8(<2 x i8> %v)
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> %v, <2 x ptr> %w, <2 x i1> poison)
  call i8 @llvm.expect.with.probability.i8(i8 1, i8 1, double 0.0)
  call ptr @llvm.threadlocal.address.p0(ptr @own)
  ret void
}

;; not those of the intrinsic
declare i32 @llvm.umin.i32(i32, i64)
define void @f() {
  call i32 @llvm.umin.i32(i32 1, i64 2)
  ret void
}

;; not those of the intrinsic
declare i32 @llvm.sqrt.i32(i32)
define void @f() {
  call i32 @llvm.sqrt.i32(i32 1)
  ret void
}

;; not those of the intrinsic
declare void @llvm.assume(i8)
define void @f() {
  call void @llvm.assume(i8 1)
  ret void
}

;; not those of the intrinsic
declare void @llvm.trap(i8)
define void @f() {
  call void @llvm.trap(i8 1)
  ret void
}

;; not those of the intrinsic
declare i8 @llvm.trap()
define void @f() {
  call i8 @llvm.trap()
  ret void
}

;; not those of the intrinsic
declare { <2 x i8>, i1 } @llvm.uadd.with.overflow.v2i8(<2 x i8>, <2 x i8>)
define void @f(<2 x i8> %v) {
  call { <2 x i8>, i1 } @llvm.uadd.with.overflow.v2i8(<2 x i8> %v, <2 x i8> %v)
  ret void
}

;; not those of the intrinsic
declare i32 @llvm.vector.reduce.add.v2i8(<2 x i8>)
define void @f(<2 x i8> %v) {
  call i32 @llvm.vector.reduce.add.v2i8(<2 x i8> %v)
  ret void
}

;; not those of the intrinsic
declare void @llvm.masked.scatter.v2i8.v4p0(<2 x i8>, <4 x ptr>, <2 x i1>)
define void @f(<2 x i8> %v) {
  call void @llvm.masked.scatter.v2i8.v4p0(<2 x i8> %v, <4 x ptr> poison, <2 x i1> poison)
  ret void
}

;; not those of the declaration
declare i32 @llvm.ctpop.i32(i32)
define void @f() {
  call i64 @llvm.ctpop.i32(i64 1)
  ret void
}

;; argument 2 must be a plain number
declare i8 @llvm.ctlz.i8(i8, i1)
define void @f(i1 %x) {
  call i8 @llvm.ctlz.i8(i8 1, i1 %x)
  ret void
}

;; argument 2 must be a plain number
declare i8 @llvm.abs.i8(i8, i1)
define void @f() {
  call i8 @llvm.abs.i8(i8 1, i1 undef)
  ret void
}

;; argument 1 must be a plain number
declare void @llvm.x86.xabort(i8 immarg)
define void @f(i8 %x) {
  call void @llvm.x86.xabort(i8 %x)
  ret void
}

;; neither an alloca nor poison
declare void @llvm.lifetime.start.p0(ptr)
define void @f(ptr %p) {
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}

;; not a thread-local global
@shared = global i8 0
define void @f() {
  call ptr @llvm.threadlocal.address.p0(ptr @shared)
  ret void
}

;; an intrinsic has a body
define void @llvm.trap() {
  unreachable
}

;; the address of llvm.trap is taken
declare void @llvm.trap()
@table = global [1 x ptr] [ptr @llvm.trap]

;; the address of llvm.trap is taken
declare void @llvm.trap()
define void @f(ptr %p) {
  store ptr @llvm.trap, ptr %p
  ret void
}

;; valid
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
define void @f(ptr %g) {
  call ptr %g() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  ret void
}

;; valid
define void @f() personality ptr null {
  invoke void @llvm.donothing() to label %done unwind label %pad
pad:
  landingpad i8 cleanup
  unreachable
done:
  ret void
}

;; cannot be invoked
define void @f() personality ptr null {
  invoke void @llvm.sideeffect() to label %done unwind label %pad
pad:
  landingpad i8 cleanup
  unreachable
done:
  ret void
}

;; valid
declare void @llvm.not.yet.invented(i8)
declare void @llvm.trap.of.another.kind(i8)
define void @f() {
  call void @llvm.not.yet.invented(i8 1)
  call void @llvm.trap.of.another.kind(i8 1)
  ret void
}

;; valid
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i32, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i32, i1)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare i64 @llvm.objectsize.i64.p0(ptr, i1)
declare i32 @llvm.objectsize.i32.p0(ptr, i1, i1)
declare void @llvm.var.annotation(ptr, ptr, ptr, i32)
declare ptr @llvm.ptr.annotation.p0(ptr, ptr, ptr, i32)
declare i32 @llvm.ctlz.i32(i32)
declare <2 x i8> @llvm.masked.load.v2i8.p0(ptr, i32, <2 x i1>, <2 x i8>)
declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, i32, <2 x i1>)
declare <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i8>)
declare void @llvm.masked.scatter.v2i8.v2p0(<2 x i8>, <2 x ptr>, i32, <2 x i1>)
declare i1 @llvm.coro.end(ptr, i1)
define void @f(ptr %p) {
  ; The signatures of older versions.
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %p, i64 1, i32 1, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i32 1, i1 false)
  call void @llvm.lifetime.start.p0(i64 1, ptr %p)
  call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false)
  call i32 @llvm.objectsize.i32.p0(ptr %p, i1 false, i1 false)
  call void @llvm.var.annotation(ptr %p, ptr %p, ptr %p, i32 1)
  call ptr @llvm.ptr.annotation.p0(ptr %p, ptr %p, ptr %p, i32 1)
  call i32 @llvm.ctlz.i32(i32 1)
  call <2 x i8> @llvm.masked.load.v2i8.p0(ptr %p, i32 1, <2 x i1> poison, <2 x i8> poison)
  call void @llvm.masked.store.v2i8.p0(<2 x i8> poison, ptr %p, i32 1, <2 x i1> poison)
  call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> poison, i32 1, <2 x i1> poison, <2 x i8> poison)
  call void @llvm.masked.scatter.v2i8.v2p0(<2 x i8> poison, <2 x ptr> poison, i32 1, <2 x i1> poison)
  call i1 @llvm.coro.end(ptr %p, i1 false)
  ret void
}
