; Every kind of type, in signatures, in globals and inside other types.
%empty = type {}
%opaque = type opaque
%pair = type { i32, ptr }
%packed = type <{ i8, i64 }>
%nested = type { %pair, [2 x %packed], { i1, <{ i16 }> } }
%"name with spaces\FF" = type { i8 }
%same.shape = type { i32, ptr }
%0 = type { float }
%1 = type opaque
%scalable = type { <vscale x 2 x i64>, <vscale x 2 x i64> }
%only.in.an.attribute = type { i16, i16 }
%only.in.a.gep = type { i8, i8, i8 }
%only.in.metadata = type { i64 }

@named = external global { %empty, %nested, %"name with spaces\FF", %same.shape, %0 }
@incomplete = external global %opaque
@unnamed.incomplete = external global %1
@arrays = external global { [0 x i8], [3 x [4 x double]], [5000000000 x i8] }

declare void @integers(i1, i7, i8, i16, i32, i64, i65, i128, i8388608)
declare void @floats(half, bfloat, float, double, x86_fp80, fp128, ppc_fp128)
declare void @pointers(ptr, ptr addrspace(1), ptr addrspace(16777215))
declare void @vectors(<1 x i1>, <4 x float>, <2 x ptr addrspace(3)>, <vscale x 4 x i32>, %scalable)
declare void @targets(target("spirv.Image", void, 0, 1, 4294967295), target("aarch64.svcount"), target("own", %pair, i8))
declare target("riscv.vector.tuple", <vscale x 8 x i8>, 2) @tuple()
declare { i32, <{}> } @variadic(i32, ...)
declare void @only.variadic(...)
declare void @attribute(ptr byval(%only.in.an.attribute))

define ptr @special(ptr %p) {
  %tile = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)
  %token = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %register = call i64 @llvm.read_register.i64(metadata !0)
  %pair = call %pair @llvm.ssa.copy.s_pairs(%pair zeroinitializer)
  %field = getelementptr %only.in.a.gep, ptr %p, i64 0, i32 2
  ret ptr %field
}

!uses.a.type = !{!1}
!0 = !{!"rsp"}
!1 = !{%only.in.metadata poison}
