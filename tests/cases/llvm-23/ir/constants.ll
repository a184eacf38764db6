; LLVM 23 spells floating-point numbers and vectors of null pointers in its own way.
@half = global [7 x half] [half 1.5, half -0.0, half +inf, half -qnan, half +snan(0x1), half f0x0001, half 65504.0]
@bfloat = global [3 x bfloat] [bfloat 1.5, bfloat -inf, bfloat f0x3DCD]
@float = global [6 x float] [float 0.1, float 1.0e+38, float +nan(0x5), float -snan(0x200), float f0x00000001, float f0x3EAAAAAB]
@double = global [5 x double] [double 0.1, double 0x1.8p+1, double 0x3FD5555555555555, double +qnan, double 4.940660e-324]
@x87 = global [4 x x86_fp80] [x86_fp80 2.75, x86_fp80 0.1, x86_fp80 -inf, x86_fp80 f0x3FFDAAAAAAAAAAAAAAAB]
@quad = global [4 x fp128] [fp128 1.0, fp128 0.1, fp128 +qnan, fp128 f0x3FFD5555555555555555555555555555]
@pair = global [3 x ppc_fp128] [ppc_fp128 1.0, ppc_fp128 -inf, ppc_fp128 0xM3FF00000000000003C90000000000000]
@splat = global <4 x float> splat (float +inf)
@nulls = global <2 x ptr> zeroinitializer
@zeros = global <2 x double> zeroinitializer
