; The operations, flags and intrinsics that LLVM 23 adds.
define void @conversions(i32 %n, <2 x i32> %v) {
  %a = uitofp nneg i32 %n to float
  %b = uitofp fast nneg i32 %n to float
  %c = uitofp nnan i32 %n to double
  %d = uitofp reassoc <2 x i32> %v to <2 x float>
  %e = sitofp nsz contract i32 %n to float
  %f = sitofp fast i32 %n to half
  ret void
}

define void @atomics(ptr %p, <4 x i32> %numbers, <2 x float> %reals) {
  %a = atomicrmw fmaximumnum ptr %p, float 1.0 monotonic, align 4
  %b = atomicrmw fminimumnum ptr %p, double 1.0 seq_cst, align 8
  %c = atomicrmw elementwise add ptr %p, <4 x i32> %numbers monotonic, align 16
  %d = atomicrmw volatile elementwise fadd ptr %p, <2 x float> %reals syncscope("singlethread") acquire, align 8
  ret void
}

define void @intrinsics(ptr %p, i32 %n, <4 x i32> %v, <4 x i1> %mask, i1 %stop) {
  %a = call ptr @llvm.returnaddress.p0(i32 0)
  call void @llvm.clear_cache.p0(ptr %p, ptr %p)
  %b = call <4 x i32> @llvm.masked.expandload.v4i32.p0(ptr %p, <4 x i1> %mask, <4 x i32> %v)
  call void @llvm.masked.compressstore.v4i32.p0(<4 x i32> %v, ptr %p, <4 x i1> %mask)
  %c = call <4 x i32> @llvm.masked.udiv.v4i32(<4 x i32> %v, <4 x i32> %v, <4 x i1> %mask)
  %d = call i32 @llvm.pext.i32(i32 %n, i32 5)
  %e = call i32 @llvm.pdep.i32(i32 %n, i32 5)
  %f = call i8 @llvm.convert.to.arbitrary.fp.i8.f32(float 1.0, metadata !"Float8E5M2", metadata !"round.tonearest", i1 %stop)
  %g = call float @llvm.convert.from.arbitrary.fp.f32.i8(i8 %f, metadata !"Float8E5M2")
  call void @llvm.cond.loop(i1 %stop)
  call void @llvm.looptrap()
  unreachable
}
