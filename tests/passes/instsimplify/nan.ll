; A NaN minus itself is not zero, and a NaN is not equal to itself.

; CHECK: call void @use(float %fsub, i1 %fcmp, i32 0, i1 true)
define void @f(float %real, i32 %integer) {
  %fsub = fsub float %real, %real
  %fcmp = fcmp oeq float %real, %real
  %sub = sub i32 %integer, %integer
  %icmp = icmp eq i32 %integer, %integer
  call void @use(float %fsub, i1 %fcmp, i32 %sub, i1 %icmp)
  ret void
}

declare void @use(float, i1, i32, i1)
