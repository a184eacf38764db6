# shellcheck shell=bash
# NVIDIA's toolkit, a stand-in for its runtime, and the classic example.
CUDA=$("$TESTS/../.ci/install-cuda")
export PTXAS_12=$CUDA/../cuda_nvcc/bin/ptxas
unset CUDA_PATH CUDA_HOME

# device_compile ARGUMENT...: compiles for sm_80 without the toolkit, unless the arguments name other architectures.
device_compile() {
    local archs=(--offload-arch=sm_80)
    if [[ $* == *--offload-arch* ]]; then archs=(); fi
    "clang++-${CLANG:-22}" -O2 -fPIC -c "${archs[@]}" --offload-new-driver -fgpu-rdc -foffload-lto -nogpuinc -nogpulib \
        --cuda-feature=+ptx80 -Xclang -target-sdk-version=12.4 -include "$TESTS/cases/gpu/stand-in/cuda.h" "$@"
}

make_stand_in() { cxx -std=c++20 -shared -fPIC "$TESTS/cases/gpu/stand-in/cudart.cpp" -o libcudart.so; }
link_stand_in() { link_cxx "$@" -L. -lcudart -Wl,-rpath,"$PWD",--no-cubin; }
link_real() { link_cxx "$@" -L"$CUDA/lib" -lcudart -Wl,-rpath,"$CUDA/lib"; }
ptx() { "$CUDA/bin/cuobjdump" --dump-ptx "$1"; }

write_axpy() {
    files <<'END'
--- multiply.cu
__device__ float multiply(float a, float x) { return a * x; }
--- axpy.cu
extern "C" int printf(const char *, ...);
__device__ float multiply(float, float);
__global__ void axpy(float a, float *x, float *y) { y[threadIdx.x] = multiply(a, x[threadIdx.x]); }
#ifndef CUDART_VERSION
enum cudaMemcpyKind {};
#endif
int main() {
    float host[4] = {1, 2, 3, 4}, *x, *y;
    if (int error = cudaMalloc((void **)&x, 16)) return printf("error %d\n", error), 0;
    cudaMalloc((void **)&y, 16);
    cudaMemcpy(x, host, 16, cudaMemcpyKind(1));
    axpy<<<1, 4>>>(2, x, y);
    cudaMemcpy(host, y, 16, cudaMemcpyKind(2));
    printf("%g %g %g %g\n", host[0], host[1], host[2], host[3]);
}
END
}
