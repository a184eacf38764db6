; Minimum, maximum and `is.constant` fold.

; CHECK: call void @use(i8 1, i8 -1, i8 -1, i8 1, i1 true)
define void @f() {
  %umin = call i8 @llvm.umin.i8(i8 -1, i8 1)
  %umax = call i8 @llvm.umax.i8(i8 -1, i8 1)
  %smin = call i8 @llvm.smin.i8(i8 -1, i8 1)
  %smax = call i8 @llvm.smax.i8(i8 -1, i8 1)
  %known = call i1 @llvm.is.constant.i8(i8 3)
  call void @use(i8 %umin, i8 %umax, i8 %smin, i8 %smax, i1 %known)
  ret void
}

declare void @use(i8, i8, i8, i8, i1)
declare i8 @llvm.umin.i8(i8, i8)
declare i8 @llvm.umax.i8(i8, i8)
declare i8 @llvm.smin.i8(i8, i8)
declare i8 @llvm.smax.i8(i8, i8)
declare i1 @llvm.is.constant.i8(i8)
