; Every instruction that touches or addresses memory, with each ordering, scope and flag.
target datalayout = "A5"

define void @stack(i64 %count) {
  %one = alloca i32, addrspace(5)
  %four = alloca i8, i16 4, align 1, addrspace(5)
  %explicit = alloca i8, i64 1, align 4294967296, addrspace(5)
  %dynamic = alloca [2 x i64], i64 %count, align 64, addrspace(5)
  %other.space = alloca i32, align 4, addrspace(2)
  %arguments = alloca inalloca { i32, i32 }, addrspace(5)
  %error = alloca swifterror ptr, addrspace(5)
  %scalable = alloca <vscale x 4 x i32>, addrspace(5)
  store i32 1, ptr addrspace(2) %other.space
  ret void
}

define void @addresses(ptr %p, ptr addrspace(1) %far, <2 x ptr> %many, i64 %i) {
  %gep = getelementptr i8, ptr %p, i64 %i
  %gep.inbounds = getelementptr inbounds i8, ptr %p, i64 %i
  %gep.nusw = getelementptr nusw i8, ptr %p, i64 %i
  %gep.nuw = getelementptr nuw i8, ptr %p, i64 %i
  %gep.nusw.nuw = getelementptr nusw nuw i8, ptr %p, i64 %i
  %gep.inbounds.nuw = getelementptr inbounds nuw i8, ptr %p, i64 %i
  %no.index = getelementptr i8, ptr %p
  %field = getelementptr { i8, [4 x i32] }, ptr addrspace(1) %far, i64 %i, i32 1, i8 -1
  %vector.base = getelementptr i32, <2 x ptr> %many, i64 1
  %vector.index = getelementptr { i8, i32 }, ptr %p, <2 x i64> <i64 0, i64 1>, <2 x i32> splat (i32 1)
  %both = icmp eq <2 x ptr> %vector.base, %vector.index
  store ptr addrspace(1) %field, ptr %p
  ret void
}

define void @accesses(ptr %p) {
  %plain = load i32, ptr %p, align 1
  %volatile = load volatile { i8, ptr }, ptr %p, align 4294967296
  store i32 %plain, ptr %p, align 2
  store volatile { i8, ptr } %volatile, ptr %p, align 128
  %argument = va_arg ptr %p, double
  %unordered = load atomic i32, ptr %p unordered, align 4
  %monotonic = load atomic i32, ptr %p monotonic, align 4
  %acquire = load atomic i32, ptr %p acquire, align 4
  %seq_cst = load atomic i32, ptr %p seq_cst, align 4
  store atomic i32 1, ptr %p unordered, align 4
  store atomic i32 1, ptr %p monotonic, align 4
  store atomic i32 1, ptr %p release, align 4
  store atomic i32 1, ptr %p seq_cst, align 4
  %scoped = load atomic volatile float, ptr %p syncscope("singlethread") acquire, align 8
  store atomic volatile ptr %p, ptr %p syncscope("agent") release, align 8
  fence acquire
  fence release
  fence acq_rel
  fence seq_cst
  fence syncscope("workgroup") seq_cst
  fence syncscope("singlethread") acquire
  ret void
}

define void @updates(ptr %p) {
  %xchg = atomicrmw xchg ptr %p, i32 1 monotonic
  %add = atomicrmw add ptr %p, i32 1 monotonic
  %sub = atomicrmw sub ptr %p, i32 1 monotonic
  %and = atomicrmw and ptr %p, i32 1 monotonic
  %nand = atomicrmw nand ptr %p, i32 1 monotonic
  %or = atomicrmw or ptr %p, i32 1 monotonic
  %xor = atomicrmw xor ptr %p, i32 1 monotonic
  %max = atomicrmw max ptr %p, i32 1 monotonic
  %min = atomicrmw min ptr %p, i32 1 monotonic
  %umax = atomicrmw umax ptr %p, i32 1 monotonic
  %umin = atomicrmw umin ptr %p, i32 1 monotonic
  %uinc_wrap = atomicrmw uinc_wrap ptr %p, i32 1 monotonic
  %udec_wrap = atomicrmw udec_wrap ptr %p, i32 1 monotonic
  %usub_cond = atomicrmw usub_cond ptr %p, i32 1 monotonic
  %usub_sat = atomicrmw usub_sat ptr %p, i32 1 monotonic
  %fadd = atomicrmw fadd ptr %p, float 1.0 acq_rel
  %fsub = atomicrmw fsub ptr %p, float 1.0 acq_rel
  %fmax = atomicrmw fmax ptr %p, float 1.0 acq_rel
  %fmin = atomicrmw fmin ptr %p, float 1.0 acq_rel
  %fmaximum = atomicrmw fmaximum ptr %p, float 1.0 acq_rel
  %fminimum = atomicrmw fminimum ptr %p, float 1.0 acq_rel
  %scoped = atomicrmw volatile fadd ptr %p, <2 x half> zeroinitializer syncscope("agent") seq_cst, align 16
  %strong = cmpxchg ptr %p, i32 0, i32 1 acq_rel monotonic
  %weak = cmpxchg weak ptr %p, i128 0, i128 1 monotonic seq_cst
  %everything = cmpxchg weak volatile ptr %p, ptr null, ptr %p syncscope("wavefront") release acquire, align 32
  %swapped = extractvalue { ptr, i1 } %everything, 1
  ret void
}
