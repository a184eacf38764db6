; A union that is written as one type and read as another is left to LLVM.

; CHECK: call void @use(i16 %half, i32 %x)
define void @f(i32 %x) {
  %union = alloca i32
  %plain = alloca i32
  store i32 %x, ptr %union
  store i32 %x, ptr %plain
  %half = load i16, ptr %union
  %whole = load i32, ptr %plain
  call void @use(i16 %half, i32 %whole)
  ret void
}

declare void @use(i16, i32)
