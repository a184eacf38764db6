; Every kind of constant, with the values that encodings get wrong.
target datalayout = "e-p:64:64-p1:32:32"

@refers.forward = global { ptr, [1 x ptr] } { ptr @a, [1 x ptr] [ptr getelementptr (i8, ptr @refers.forward, i64 8)] }
@a = global [8 x i32] zeroinitializer
@b = global { i32, [4 x i16] } undef

@integers = global { i1, i1, i7, i8, i32, i32, i64, i64, i64 } { i1 true, i1 false, i7 -64, i8 -128, i32 -2147483648, i32 -1, i64 -9223372036854775808, i64 9223372036854775807, i64 0 }
@wide = global { i65, i65, i128, i128, i128, i128, i128, i256 } { i65 -1, i65 -18446744073709551616, i128 1, i128 9223372036854775808, i128 18446744073709551616, i128 -170141183460469231731687303715884105728, i128 -2, i256 340282366920938463463374607431768211457 }
@floats = global { half, bfloat, float, float, float, double, double, double, double } { half 0xH3C01, bfloat 0xR3F81, float -0.0, float 0x7FF4000000000000, float 0x36A0000000000000, double 0.1, double 0x7FF0000000000001, double 0xFFF0000000000000, double 0.0 }
@long.floats = global { x86_fp80, x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK4000C90FDAA22168C235, x86_fp80 0xK80000000000000000000, fp128 0xL0123456789ABCDEF3FFF000000000001, ppc_fp128 0xM3FF00000000000003C90000000000001 }
@nothing = global { ptr, ptr addrspace(1), i32, i32, {}, [0 x i8], <2 x i8>, [2 x i8] } { ptr null, ptr addrspace(1) null, i32 undef, i32 poison, {} zeroinitializer, [0 x i8] poison, <2 x i8> <i8 undef, i8 poison>, [2 x i8] undef }

@char6 = constant [7 x i8] c"aZ09._\00"
@ascii = constant [5 x i8] c"a; \22\00"
@binary = constant [4 x i8] c"\FF\80\01\00"
@unterminated = constant [3 x i8] c"abc"
@inner.zero = constant [4 x i8] c"a\00b\00"
@data = constant { [2 x i16], [2 x i32], [2 x i64] } { [2 x i16] [i16 -1, i16 2], [2 x i32] [i32 -1, i32 0], [2 x i64] [i64 -9223372036854775808, i64 1] }
@float.data = constant { [2 x half], [2 x bfloat], [2 x float], [2 x double] } { [2 x half] [half 1.0, half 0xH7E00], [2 x bfloat] [bfloat 1.0, bfloat -0.0], [2 x float] [float 1.5, float -0.0], [2 x double] [double 2.5, double 0x7FF8000000000001] }
@not.data = constant { [2 x i1], [2 x i24], [2 x i128] } { [2 x i1] [i1 true, i1 false], [2 x i24] [i24 1, i24 -1], [2 x i128] [i128 1, i128 -1] }
@vectors = constant { <4 x i8>, <2 x double>, <2 x ptr>, <3 x i1> } { <4 x i8> <i8 97, i8 98, i8 99, i8 0>, <2 x double> <double 1.0, double 2.0>, <2 x ptr> <ptr @a, ptr null>, <3 x i1> <i1 true, i1 false, i1 true> }
@splats = constant { <4 x i32>, <2 x float>, <2 x i128> } { <4 x i32> splat (i32 7), <2 x float> splat (float 1.0), <2 x i128> splat (i128 -5) }
@packed = constant <{ i8, i32 }> <{ i8 1, i32 2 }>

@trunc = global i32 trunc (i64 ptrtoint (ptr @a to i64) to i32)
@ptrtoaddr = global i64 ptrtoaddr (ptr @a to i64)
@inttoptr = global ptr inttoptr (i64 4096 to ptr)
@bitcast = global double bitcast (i64 ptrtoint (ptr @a to i64) to double)
@addrspacecast = global ptr addrspace(1) addrspacecast (ptr @a to ptr addrspace(1))
@add = global i64 add nuw nsw (i64 ptrtoint (ptr @a to i64), i64 1)
@add.nuw = global i64 add nuw (i64 ptrtoint (ptr @a to i64), i64 2)
@sub = global i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64))
@sub.nsw = global i64 sub nsw (i64 ptrtoint (ptr @b to i64), i64 ptrtoint (ptr @a to i64))
@xor = global i64 xor (i64 ptrtoint (ptr @a to i64), i64 -1)

@gep = global ptr getelementptr ([8 x i32], ptr @a, i64 1, i64 -2)
@gep.inbounds = global ptr getelementptr inbounds ({ i32, [4 x i16] }, ptr @b, i32 0, i32 1, i8 3)
@gep.nusw = global ptr getelementptr nusw (i8, ptr @a, i64 1)
@gep.nuw = global ptr getelementptr nuw (i8, ptr @a, i64 2)
@gep.all = global ptr getelementptr inbounds nuw inrange(-16, 8) (i8, ptr @a, i64 16)
@gep.vector = global <2 x ptr> getelementptr (i32, ptr @a, <2 x i64> <i64 1, i64 2>)
@gep.null = global i64 ptrtoint (ptr getelementptr (i32, ptr null, i32 1) to i64)

@extract = global i32 extractelement (<2 x i32> bitcast (i64 ptrtoint (ptr @a to i64) to <2 x i32>), i8 1)
@insert = global <2 x i32> insertelement (<2 x i32> <i32 1, i32 2>, i32 3, i64 ptrtoint (ptr @a to i64))

@equivalent = global ptr dso_local_equivalent @function
@without.cfi = global ptr no_cfi @function
@signed = global ptr ptrauth (ptr @function, i32 1)
@signed.fully = global ptr ptrauth (ptr @a, i32 2, i64 1234, ptr @signed.fully)
@signed.deactivatable = global ptr ptrauth (ptr @a, i32 2, i64 1, ptr null, ptr @b)

declare void @function(...)

define void @local.constants() {
  call void (...) @function(<vscale x 2 x i32> splat (i32 3), <vscale x 2 x double> splat (double 1.0), <vscale x 2 x ptr> splat (ptr @a))
  call void (...) @function(<vscale x 4 x i8> zeroinitializer, <vscale x 4 x i8> poison, target("spirv.Event") zeroinitializer)
  call void (...) @function(<vscale x 4 x ptr> shufflevector (<vscale x 2 x ptr> insertelement (<vscale x 2 x ptr> poison, ptr @b, i64 0), <vscale x 2 x ptr> poison, <vscale x 4 x i32> zeroinitializer))
  call void (...) @function({ i8, [2 x i8] } { i8 9, [2 x i8] c"x\00" }, ptr getelementptr (i8, ptr @b, i64 3), ptr dso_local_equivalent @local.constants, ptr no_cfi @local.constants)
  %alloc = call i1 @llvm.coro.alloc(token none)
  ret void
}
