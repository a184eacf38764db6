; Every arithmetic, comparison, cast, vector and aggregate instruction, with each flag alone and together.

define void @integers(i32 %a, i32 %b, <2 x i8> %v) {
  %add = add i32 %a, %b
  %add.nuw = add nuw i32 %a, %b
  %add.nsw = add nsw i32 %a, %b
  %add.nuw.nsw = add nuw nsw i32 %a, %b
  %sub = sub i32 %a, %b
  %sub.nuw = sub nuw i32 %a, %b
  %sub.nsw = sub nsw i32 %a, %b
  %sub.nuw.nsw = sub nuw nsw i32 %a, %b
  %mul = mul i32 %a, %b
  %mul.nuw = mul nuw i32 %a, %b
  %mul.nsw = mul nsw i32 %a, %b
  %mul.nuw.nsw = mul nuw nsw i32 %a, %b
  %shl = shl i32 %a, %b
  %shl.nuw = shl nuw i32 %a, %b
  %shl.nsw = shl nsw i32 %a, %b
  %shl.nuw.nsw = shl nuw nsw i32 %a, %b
  %udiv = udiv i32 %a, %b
  %udiv.exact = udiv exact i32 %a, %b
  %sdiv = sdiv i32 %a, %b
  %sdiv.exact = sdiv exact i32 %a, %b
  %lshr = lshr i32 %a, %b
  %lshr.exact = lshr exact i32 %a, %b
  %ashr = ashr i32 %a, %b
  %ashr.exact = ashr exact i32 %a, %b
  %urem = urem i32 %a, %b
  %srem = srem i32 %a, %b
  %and = and i32 %a, %b
  %or = or i32 %a, %b
  %or.disjoint = or disjoint i32 %a, %b
  %xor = xor i32 %a, %b
  %vector = add nsw <2 x i8> %v, <i8 1, i8 2>
  %frozen = freeze i32 %a
  ret void
}

define void @floats(float %a, float %b, <2 x double> %v) {
  %fadd = fadd float %a, %b
  %fadd.fast = fadd fast float %a, %b
  %fsub = fsub float %a, %b
  %fsub.fast = fsub fast float %a, %b
  %fmul = fmul float %a, %b
  %fmul.fast = fmul fast float %a, %b
  %fdiv = fdiv float %a, %b
  %fdiv.fast = fdiv fast float %a, %b
  %frem = frem float %a, %b
  %frem.fast = frem fast float %a, %b
  %nnan = fadd nnan float %a, %b
  %ninf = fadd ninf float %a, %b
  %nsz = fadd nsz float %a, %b
  %arcp = fadd arcp float %a, %b
  %contract = fadd contract float %a, %b
  %afn = fadd afn float %a, %b
  %reassoc = fadd reassoc float %a, %b
  %fneg = fneg float %a
  %fneg.flags = fneg nnan nsz <2 x double> %v
  %call = call ninf afn float @llvm.sqrt.f32(float %a)
  %select = select nsz i1 true, float %a, float %b
  ret void
}

define void @comparisons(i32 %a, float %x, <2 x ptr> %p, <vscale x 2 x double> %s) {
  %i.eq = icmp eq i32 %a, 1
  %i.ne = icmp ne i32 %a, 1
  %i.ugt = icmp ugt i32 %a, 1
  %i.uge = icmp uge i32 %a, 1
  %i.ult = icmp ult i32 %a, 1
  %i.ule = icmp ule i32 %a, 1
  %i.sgt = icmp sgt i32 %a, 1
  %i.sge = icmp sge i32 %a, 1
  %i.slt = icmp slt i32 %a, 1
  %i.sle = icmp sle i32 %a, 1
  %f.false = fcmp false float %x, 1.0
  %f.oeq = fcmp oeq float %x, 1.0
  %f.ogt = fcmp ogt float %x, 1.0
  %f.oge = fcmp oge float %x, 1.0
  %f.olt = fcmp olt float %x, 1.0
  %f.ole = fcmp ole float %x, 1.0
  %f.one = fcmp one float %x, 1.0
  %f.ord = fcmp ord float %x, 1.0
  %f.uno = fcmp uno float %x, 1.0
  %f.ueq = fcmp ueq float %x, 1.0
  %f.ugt = fcmp ugt float %x, 1.0
  %f.uge = fcmp uge float %x, 1.0
  %f.ult = fcmp ult float %x, 1.0
  %f.ule = fcmp ule float %x, 1.0
  %f.une = fcmp une float %x, 1.0
  %f.true = fcmp true float %x, 1.0
  %samesign = icmp samesign ult i32 %a, 1
  %flags = fcmp nnan ninf olt float %x, 1.0
  %pointers = icmp eq <2 x ptr> %p, zeroinitializer
  %scalable = fcmp oeq <vscale x 2 x double> %s, %s
  %by.lane = select <2 x i1> %pointers, <2 x ptr> %p, <2 x ptr> poison
  %whole = select i1 %flags, <vscale x 2 x i1> %scalable, <vscale x 2 x i1> zeroinitializer
  ret void
}

define void @casts(i32 %a, float %x, ptr %p) {
  %trunc = trunc i32 %a to i8
  %trunc.nuw = trunc nuw i32 %a to i8
  %trunc.nsw = trunc nsw i32 %a to i8
  %trunc.nuw.nsw = trunc nuw nsw i32 %a to i8
  %zext = zext i32 %a to i64
  %zext.nneg = zext nneg i32 %a to i64
  %sext = sext i32 %a to i64
  %uitofp = uitofp i32 %a to float
  %uitofp.nneg = uitofp nneg i32 %a to float
  %sitofp = sitofp i32 %a to float
  %bitcast = bitcast i32 %a to float
  %fptoui = fptoui float %x to i32
  %fptosi = fptosi float %x to i32
  %fptrunc = fptrunc float %x to half
  %fptrunc.contract = fptrunc contract float %x to half
  %fpext = fpext float %x to double
  %fpext.fast = fpext fast float %x to double
  %ptrtoint = ptrtoint ptr %p to i32
  %ptrtoaddr = ptrtoaddr ptr %p to i64
  %inttoptr = inttoptr i32 %a to ptr
  %addrspacecast = addrspacecast ptr %p to ptr addrspace(1)
  ret void
}

define void @vectors(<4 x i32> %v, i8 %index, <vscale x 2 x i64> %s) {
  %element = extractelement <4 x i32> %v, i8 %index
  %inserted = insertelement <4 x i32> %v, i32 %element, i64 3
  %narrow = shufflevector <4 x i32> %v, <4 x i32> %inserted, <2 x i32> <i32 7, i32 poison>
  %wide = shufflevector <2 x i32> %narrow, <2 x i32> poison, <8 x i32> zeroinitializer
  %unknown = shufflevector <8 x i32> %wide, <8 x i32> undef, <3 x i32> poison
  %splat = shufflevector <vscale x 2 x i64> %s, <vscale x 2 x i64> poison, <vscale x 4 x i32> zeroinitializer
  %sum = add <vscale x 4 x i64> %splat, %splat
  ret void
}

define void @aggregates({ i8, [2 x { i16, float }] } %a) {
  %deep = extractvalue { i8, [2 x { i16, float }] } %a, 1, 1, 1
  %array = extractvalue { i8, [2 x { i16, float }] } %a, 1
  %changed = insertvalue [2 x { i16, float }] %array, float %deep, 0, 1
  ret void
}
