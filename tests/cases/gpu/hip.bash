# shellcheck shell=bash
# HIP without ROCm, a stand-in for its runtime, and a program for the real one.
unset ROCM_PATH
ROCM_BITCODE=/usr/lib/x86_64-linux-gnu/amdgcn/bitcode

# hip_compile ARGUMENT...: compiles for gfx90a with clang's new driver, unless the arguments say otherwise.
hip_compile() {
    local archs=(--offload-arch=gfx90a)
    if [[ $* == *--offload-arch* ]]; then archs=(); fi
    "clang++-${CLANG:-22}" -O2 -fPIC -c "${archs[@]}" --offload-new-driver -fgpu-rdc -nogpuinc -nogpulib \
        -fhip-new-launch-api -mcode-object-version=5 -include "$TESTS/cases/gpu/stand-in/hip.h" "$@"
}

make_hip_stand_in() { cxx -shared -fPIC "$TESTS/cases/gpu/stand-in/amdhip64.cpp" -o libamdhip64.so; }
link_hip() { link_cxx "$@" -L. -lamdhip64 -Wl,-rpath,"$PWD"; }

# code_object FILE [ARCH]: has LLVM's tool take the code object out of a bundle, and prints its name.
code_object() {
    local result=$1.${2:-gfx90a}.hsaco
    clang-offload-bundler-22 --unbundle --type=o --input="$1" --targets="hipv4-amdgcn-amd-amdhsa--${2:-gfx90a}" --output="$result"
    test -s "$result"
    echo "$result"
}

# bundle_of PROGRAM: copies out its bundle, and prints the copy's name.
bundle_of() {
    llvm-objcopy-22 --dump-section .hip_fatbin="$1.bundle" "$1" /dev/null
    echo "$1.bundle"
}

# rocm_build ARGUMENT...: `ingot c++` with Debian's HIP, which is older than clang 22 and than code object version 5.
rocm_build() {
    INGOT_CC=clang-22 "$INGOT" c++ -O2 -w --rocm-path=/usr --rocm-device-lib-path=$ROCM_BITCODE -mcode-object-version=4 \
        -D__AMDGCN_WAVEFRONT_SIZE="${WAVEFRONT_SIZE:-64}" "$@"
}

# It prints "8 6 4 2" on a GPU, and "error NUMBER" without one.
write_hip_program() {
    files <<'END'
--- reverse.hip
#include <hip/hip_runtime.h>
__constant__ float factor;
__device__ __attribute__((noinline)) float from_other_end(float x) {
    __shared__ float tile[4];
    tile[threadIdx.x] = sqrtf(x) * factor;
    __syncthreads();
    return tile[3 - threadIdx.x];
}
--- main.hip
#include <hip/hip_runtime.h>
#include <stdio.h>
extern __constant__ float factor;
__device__ float from_other_end(float);
__global__ void reverse(float *x) { x[threadIdx.x] = from_other_end(x[threadIdx.x]); }
int main() {
    float host[4] = {1, 4, 9, 16}, two = 2, *x;
    if (int error = hipMalloc(&x, 16)) return printf("error %d\n", error), 0;
    hipMemcpy(x, host, 16, hipMemcpyHostToDevice);
    hipMemcpyToSymbol(factor, &two, 4);
    reverse<<<1, 4>>>(x);
    hipMemcpy(host, x, 16, hipMemcpyDeviceToHost);
    printf("%g %g %g %g\n", host[0], host[1], host[2], host[3]);
}
END
}
