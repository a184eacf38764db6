# shellcheck shell=bash
# Device code in LLVM 23's container is linked with that of LLVM 22.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
make_stand_in
write_axpy
device_compile multiply.cu
export -f device_compile
in_23 bash -c 'device_compile --offload-arch=sm_80,sm_90 -flto=thin axpy.cu'
INGOT_LLVM=$LIBRARY_23 link_stand_in axpy.o multiply.o -o app
prints '2 4 6 8' ./app
ptx app >app.ptx
has 'target sm_80' cat app.ptx
has 'target sm_90' cat app.ptx
lacks multiply cat app.ptx

# The passes that only AMD's GPUs have keep their names, and OpenMP's is not run on the code of another release.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
# shellcheck source=tests/cases/gpu/openmp.bash
source "$TESTS/cases/gpu/openmp.bash"
echo '__device__ int twice(int); __global__ void first(int *p) { *p = twice(*p); } int main() {}' >first.hip
echo '__device__ int twice(int x) { return 2 * x; }' >second.hip
hip_compile second.hip
export -f hip_compile
in_23 bash -c 'hip_compile first.hip'
INGOT_LLVM=$LIBRARY_23 link_cxx first.o second.o -lamdhip64 -o app
code=$(code_object "$(bundle_of app)")
has _Z5firstPi.kd llvm-nm-22 "$code"
lacks twice llvm-nm-22 "$code"

write_regions
openmp_compile --offload-arch=gfx90a regions.c twice.c
INGOT_LLVM=$LIBRARY_23 link_openmp regions.o twice.o -Wl,--save-temps -o app
has "^$REGIONS_PRINT [01]\$" ./app
has 'define .*@__kmpc_parallel_51' "$(dirname "$LIBRARY_23")/../bin/clang-23" -S -emit-llvm -Xclang -disable-llvm-passes \
    --target=amdgcn-amd-amdhsa -nogpulib -x ir app.openmp-merge.gfx90a.lto.0.o -o -
