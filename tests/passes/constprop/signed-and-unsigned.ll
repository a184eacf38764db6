; Arithmetic wraps at the type's width, and signed operations see the sign.

; CHECK-LABEL: @f(
; CHECK-NEXT: call void @use(i8 44, i8 -3, i8 124, i8 -1, i8 -4, i8 124, i1 true, i1 false)
define void @f() {
  %wrapped = add i8 100, 200
  %sdiv = sdiv i8 -7, 2
  %udiv = udiv i8 -7, 2
  %srem = srem i8 -7, 2
  %ashr = ashr i8 -7, 1
  %lshr = lshr i8 -7, 1
  %slt = icmp slt i8 -7, 2
  %ult = icmp ult i8 -7, 2
  call void @use(i8 %wrapped, i8 %sdiv, i8 %udiv, i8 %srem, i8 %ashr, i8 %lshr, i1 %slt, i1 %ult)
  ret void
}

declare void @use(i8, i8, i8, i8, i8, i8, i1, i1)
