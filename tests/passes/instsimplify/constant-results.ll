; These have one result whatever x is.

; CHECK-LABEL: @f(
; CHECK-NEXT: call void @use(i32 0, i32 0, i32 0, i32 -1, i32 0)
define void @f(i32 %x) {
  %sub = sub i32 %x, %x
  %xor = xor i32 %x, %x
  %mul = mul i32 %x, 0
  %or = or i32 %x, -1
  %shl = shl i32 0, %x
  call void @use(i32 %sub, i32 %xor, i32 %mul, i32 %or, i32 %shl)
  ret void
}

declare void @use(i32, i32, i32, i32, i32)
