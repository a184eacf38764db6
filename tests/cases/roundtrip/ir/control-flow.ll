; Branches, phis, calls, operand bundles and inline assembly.
declare void @callee()
declare i32 @variadic(i32, ...)
declare void @far() addrspace(1)

define i32 @branches(i1 %flag, i32 %value, i128 %wide) {
entry:
  br i1 %flag, label %loop, label %choose
loop:
  %counter = phi i32 [ 0, %entry ], [ %next, %loop ]
  %self = phi ptr [ null, %entry ], [ %self, %loop ]
  %sum = phi nnan nsz float [ 0.0, %entry ], [ 1.0, %loop ]
  %next = add i32 %counter, 1
  br i1 %flag, label %loop, label %choose
choose:
  switch i32 %value, label %no.cases [ i32 -1, label %join  i32 2147483647, label %join  i32 0, label %wide.cases ]
no.cases:
  switch i1 %flag, label %join []
wide.cases:
  switch i128 %wide, label %join [ i128 -18446744073709551617, label %trap ]
join:
  %result = phi i32 [ %value, %choose ], [ %value, %choose ], [ undef, %no.cases ], [ poison, %wide.cases ]
  ret i32 %result
trap:
  unreachable
orphan:
  %empty = phi i32
  br label %trap
}

define void @calls(ptr %indirect) {
  tail call void @callee()
  notail call void @callee()
  %1 = call i32 (i32, ...) @variadic(i32 1, double 2.0, ptr %indirect)
  %2 = tail call fast coldcc <2 x float> %indirect({ i8 } zeroinitializer)
  %3 = call i64 @callee(i32 %1)
  call addrspace(1) void @far()
  call void null()
  ret void
}

define i32 @forwards(i32 %first, ...) {
  %result = musttail call i32 (i32, ...) @variadic(i32 %first, ...)
  ret i32 %result
}

define void @bundles(ptr %p, i32 %n) {
  call void @callee() [ "deopt"(i32 %n, ptr null), "gc-transition"(), "gc-live"(ptr %p) ]
  call void %p() [ "kcfi"(i32 12), "cfguardtarget"(ptr %p) ]
  call void %p() [ "ptrauth"(i32 0, i64 1), "own tag"(float 1.0), "own tag"() ]
  call void @callee() [ "metadata operand"(metadata !"text", i32 %n) ]
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 16), "nonnull"(ptr %p) ]
  ret void
}

define void @converges() convergent {
  %token = call token @llvm.experimental.convergence.entry()
  call void @converges() [ "convergencectrl"(token %token) ]
  ret void
}

define i32 @assembly(i32 %x) {
entry:
  call void asm "", ""()
  call void asm sideeffect "nop # \22\FF\0A", "~{memory}"()
  call void asm alignstack "nop", ""()
  call void asm inteldialect "nop", ""()
  call void asm unwind "nop", ""()
  %pair = call { i32, i64 } asm sideeffect alignstack inteldialect unwind "", "=r,=r,0"(i32 %x), !srcloc !0
  callbr void asm "", ""() to label %next []
next:
  %out = callbr fastcc noundef i32 asm sideeffect "jmp ${2:l}", "=r,r,!i,!i"(i32 noundef %x) nounwind to label %fell [label %jumped, label %fell]
fell:
  ret i32 %out
jumped:
  ret i32 0
}

!0 = !{i64 1234}
