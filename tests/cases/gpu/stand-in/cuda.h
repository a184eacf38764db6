// The few declarations that the tests need. NVIDIA's headers take seconds to compile.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __host__ __attribute__((host))
#include <__clang_cuda_builtin_vars.h>

struct dim3 {
    unsigned x, y = 1, z = 1;
    dim3(unsigned x) : x(x) {}
};
extern "C" {
int printf(const char *, ...);
int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
int cudaLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int cudaMalloc(void **, unsigned long);
int cudaMemcpy(void *, const void *, unsigned long, int);
int cudaMemcpyToSymbol(const void *, const void *, unsigned long, unsigned long = 0, int = 1);
int cudaMemcpyFromSymbol(void *, const void *, unsigned long, unsigned long = 0, int = 2);
}
