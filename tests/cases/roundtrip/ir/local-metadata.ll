; A function's own value wrapped as a metadata operand, as debug intrinsics had before there were debug records.
define i1 @operand(i32 %x) {
  %result = call i1 @llvm.type.test(ptr null, metadata i32 %x)
  ret i1 %result
}
