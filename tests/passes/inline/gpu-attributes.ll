; On a GPU, what describes a launch or a callee's needs does not hinder inlining. The modes of the floating-point unit do.
target triple = "amdgcn-amd-amdhsa"

define void @needs_little() "amdgpu-no-queue-ptr" "llvm.assume"="ompx_no_call_asm" { ret void }
define void @takes_any_mode() "denormal-fp-math"="dynamic,dynamic" { ret void }
define void @keeps_denormals() { ret void }
define void @not_ieee() "denormal-fp-math"="dynamic,dynamic" "amdgpu-ieee"="false" { ret void }

; CHECK-LABEL: @kernel(
; CHECK-NEXT: ret void
define amdgpu_kernel void @kernel() "kernel" "amdgpu-flat-work-group-size"="1,256" {
  call void @needs_little()
  ret void
}

; CHECK-LABEL: @flushes(
; CHECK-NEXT: call void @keeps_denormals()
; CHECK-NEXT: call void @not_ieee()
; CHECK-NEXT: ret void
define void @flushes() "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  call void @takes_any_mode()
  call void @keeps_denormals()
  call void @not_ieee()
  ret void
}
