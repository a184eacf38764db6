# shellcheck shell=bash
# Kernels are linked, registered once and run, however their host objects reach the link.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
make_stand_in
write_axpy
files <<'END'
--- unused.cu
__device__ int missing();
__global__ void unused(int *p) { *p = missing(); }
--- fill.h
template <class T> __global__ void fill(T *p, T value) { p[threadIdx.x] = value; }
extern __constant__ int scale;
extern __device__ int offset;
--- tables.cu
#include "fill.h"
__constant__ int scale;
__device__ int offset = 100;
static __device__ int table[4] = {1, 2, 3, 4};
__device__ int look_up(int at) { return table[at] * scale + offset; }
namespace { __global__ void step(int *p) { p[threadIdx.x] += 1; } }
void prepare(int *p) { fill<<<1, 4>>>(p, 5); step<<<1, 4>>>(p); }
--- main.cu
#include "fill.h"
static __device__ int secret;
__device__ int look_up(int);
void prepare(int *);
namespace {
__global__ void step(int *p) {
    __shared__ int tile[4];
    tile[threadIdx.x] = look_up(threadIdx.x) + p[threadIdx.x] + secret;
    __syncthreads();
    p[threadIdx.x] = tile[3 - threadIdx.x];
    if (threadIdx.x == 0) offset = 7;
}
}
extern "C" int run() {
    int host[4], *p, ten = 10, thousand = 1000, changed;
    cudaMalloc((void **)&p, 16);
    cudaMemcpyToSymbol(&scale, &ten, 4);
    cudaMemcpyToSymbol(&secret, &thousand, 4);
    fill<<<1, 4>>>(p, 0);
    prepare(p);
    step<<<1, 4>>>(p);
    cudaMemcpy(host, p, 16, 2);
    cudaMemcpyFromSymbol(&changed, &offset, 4);
    return printf("%d %d %d %d %d\n", host[0], host[1], host[2], host[3], changed), 0;
}
--- start.cpp
extern "C" int run();
int main() { return run(); }
END

# Only device code needs the first member, and nothing needs the second.
for host in -fno-lto -flto=thin; do
    device_compile $host axpy.cu multiply.cu unused.cu
    rm -f libdev.a
    "$INGOT" ar rcs libdev.a multiply.o unused.o
    link_stand_in libdev.a axpy.o -Wl,--gc-sections -o app
    prints '2 4 6 8' ./app 2>log
    prints $'fatbin\nkernel _Z4axpyfPfS_\nunregistered' grep -v '^+' log
    lacks 'call|multiply|unused' ptx app
done
link_stand_in libdev.a axpy.o -Wl,--gc-sections,--time -o again 2>report
lacks 'rebuilt|libLLVM' cat report
cmp app again

expected='1146 1136 1126 1116 7'
for compilers in '22 22' '19 22' '22 19'; do
    CLANG=${compilers% *} device_compile main.cu
    CLANG=${compilers#* } device_compile tables.cu
    link_stand_in start.cpp main.o tables.o -o app
    prints "$expected" ./app 2>log
    has '^constant scale 4$' cat log
    has '^variable offset 4$' cat log
done

link_stand_in -shared main.o tables.o -Wl,--gc-sections -o libkernels.so
link_cxx start.cpp ./libkernels.so -o app
prints "$expected" ./app
lacks offloading llvm-nm-22 -D libkernels.so

device_compile main.cu tables.cu
"$INGOT" -r main.o tables.o -o both.o
link_stand_in start.cpp both.o -o app
prints "$expected" ./app
