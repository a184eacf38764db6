; A dot product from global memory, with its result passed through shared memory.
@scratch = addrspace(3) global float undef, align 4

define void @dot(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %result) {
  %left = load <4 x float>, ptr addrspace(1) %a
  %right = load <4 x float>, ptr addrspace(1) %b
  %products = fmul <4 x float> %left, %right
  %sum = call reassoc float @llvm.vector.reduce.fadd.v4f32(float -0.0, <4 x float> %products)
  store volatile float %sum, ptr addrspace(3) @scratch
  %shared = load float, ptr addrspace(3) @scratch
  store float %shared, ptr addrspace(1) %result
  ret void
}
