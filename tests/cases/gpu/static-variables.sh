# shellcheck shell=bash
# clang registers some `static` variables for which the device code has no external symbol. They are not undefined.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
make_hip_stand_in
files <<'END'
--- main.hip
static __device__ __attribute__((used)) int kept = 3;
namespace { __constant__ __attribute__((used)) int unnamed = 4; }
static constexpr __device__ int limit = 5;
__global__ void kernel(int *p) { *p = limit; }
const int *volatile address = &limit;
int main() {}
--- host-only.hip
#ifndef __HIP_DEVICE_COMPILE__
__device__ int absent;
#endif
END
hip_compile main.hip host-only.hip
cxx --offload-link --offload-arch=gfx90a -fgpu-rdc -nogpulib -no-hip-rt -w main.o -L. -lamdhip64 -Wl,-rpath,"$PWD" -o theirs
./theirs | sort >expected
has '^variable _ZL4kept ' cat expected
has '^variable _ZL5limit\.static\.' cat expected
link_hip main.o -o app
prints "$(cat expected)" eval './app | sort'
has '_ZL4kept' llvm-nm-22 "$(code_object registered)"

fails link_hip main.o host-only.o
has 'undefined device symbol for gfx90a: absent' cat errors

cp main.hip main.cu
device_compile main.cu
has 'offloading\.entry\._ZL4kept' llvm-nm-22 main.o
link_real main.o -Wl,--no-cubin -o app
has '_ZL4kept = 3' ptx app
