; Operands that are defined further down, whose records must carry a type, and value names of each encoding.
declare i32 @personality(...)
declare void @variadic(i32, ...)

define i32 @uses.come.first(ptr %argument) personality ptr @personality {
entry:
  br label %definitions
uses:
  %binary = add nsw i32 %int, %int
  %unary = fneg fast float %float
  %cast = zext nneg i32 %int to i64
  %compare = icmp samesign ult i32 %int, %int
  %select = select i1 %flag, i32 %int, i32 %int
  %frozen = freeze i32 %int
  %address = getelementptr inbounds i32, ptr %pointer, i32 %int
  %loaded = load i32, ptr %pointer
  %atomic = load atomic i32, ptr %pointer acquire, align 4
  store i32 %int, ptr %pointer
  store atomic i32 %int, ptr %pointer release, align 4
  %exchanged = cmpxchg ptr %pointer, i32 %int, i32 %int seq_cst seq_cst
  %updated = atomicrmw add ptr %pointer, i32 %int monotonic
  %space = alloca i8, i32 %int
  %next = va_arg ptr %pointer, i32
  %element = extractelement <2 x i32> %vector, i32 %int
  %inserted = insertelement <2 x i32> %vector, i32 %int, i32 %int
  %shuffled = shufflevector <2 x i32> %vector, <2 x i32> %vector, <1 x i32> <i32 3>
  %field = extractvalue { ptr, i32 } %aggregate, 1
  %changed = insertvalue { ptr, i32 } %aggregate, i32 %int, 1
  call void (i32, ...) @variadic(i32 %int, float %float) [ "bundle"(ptr %pointer) ]
  invoke void (i32, ...) %pointer(i32 %int, float %float) to label %branch unwind label %pad
branch:
  br i1 %flag, label %choose, label %jump
choose:
  switch i32 %int, label %return [ i32 1, label %assembly ]
assembly:
  callbr void asm "", "r"(i32 %int) to label %return []
jump:
  indirectbr ptr %pointer, [label %return]
pad:
  %ignored = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %aggregate
return:
  ret i32 %int
definitions:
  %pointer = load ptr, ptr %argument
  %int = load i32, ptr %argument
  %flag = load i1, ptr %argument
  %float = load float, ptr %argument
  %vector = load <2 x i32>, ptr %argument
  %aggregate = load { ptr, i32 }, ptr %argument
  br label %uses
unreachable:
  %itself = add i32 %itself, 1
  br label %unreachable
}

define i32 @names(i32 %char6_Name.0, i32 %0, i32 %"seven-bit name") {
  %2 = add i32 %char6_Name.0, %0
  %"eight-bit \FF" = add i32 %2, %"seven-bit name"
  br label %"block \FE"
"block \FE":
  br label %3
3:
  br label %"a-block"
"a-block":
  %"1" = add i32 %"eight-bit \FF", 1
  ret i32 %"1"
}
