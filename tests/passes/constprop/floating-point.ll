; Floating-point arithmetic depends on the function's rounding and denormal modes, so it is left to LLVM.

; CHECK-LABEL: @f(
; CHECK-NEXT: fadd float
; CHECK-NEXT: call void @use(float %float, i32 3)
define void @f() {
  %float = fadd float 1.0, 2.0
  %integer = add i32 1, 2
  call void @use(float %float, i32 %integer)
  ret void
}

declare void @use(float, i32)
