// Compiled ten times, with PART from 0 to 9. Each part has five kernels that call the next part's functions.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#define __shfl_down_sync(mask, value, step) __shfl_down(value, step)
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define OWN(name) JOIN(name, PART)
#define NEXT(name) JOIN(name, NEXT_PART)

__constant__ float OWN(weights)[8];
extern __constant__ float NEXT(weights)[8];
__device__ float NEXT(activate)(float), NEXT(distance)(const float *, const float *, int);
__device__ unsigned NEXT(hash)(unsigned);

__device__ float OWN(activate)(float x) { return x / (1 + expf(-x * (PART + 1))); }

__device__ float OWN(distance)(const float *a, const float *b, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sqrtf(sum + PART);
}

__device__ unsigned OWN(hash)(unsigned x) {
    for (int round = 0; round < 3; round++) x = (x ^ x >> (13 + round)) * (2654435761u + 2 * PART);
    return x;
}

__global__ void OWN(layer)(const float *in, float *out, int count) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        out[i] = NEXT(activate)(in[i] * NEXT(weights)[i & 7]);
}

__global__ void OWN(multiply)(const float *a, const float *b, float *c, int size) {
    __shared__ float left[16][16], right[16][16];
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int tile = 0; tile < size; tile += 16) {
        left[threadIdx.y][threadIdx.x] = a[row * size + tile + threadIdx.x];
        right[threadIdx.y][threadIdx.x] = b[(tile + threadIdx.y) * size + column];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
        __syncthreads();
    }
    c[row * size + column] = NEXT(activate)(sum);
}

__global__ void OWN(nearest)(const float *points, const float *centres, int *labels, int count) {
    int point = blockIdx.x * blockDim.x + threadIdx.x;
    float best = 1e30f;
    for (int centre = 0; centre < count; centre++)
        if (float d = NEXT(distance)(points + 4 * point, centres + 4 * centre, 4); d < best) best = d, labels[point] = centre;
}

__global__ void OWN(histogram)(const unsigned *keys, unsigned *counts) {
    __shared__ unsigned local[256];
    local[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&local[NEXT(hash)(keys[blockIdx.x * 256 + threadIdx.x]) & 255], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

__global__ void OWN(reduce)(const float *in, float *out, int width) {
    float value = NEXT(distance)(in + threadIdx.x * width, NEXT(weights), width);
    for (int step = 16; step > 0; step /= 2) value += __shfl_down_sync(~0u, value, step);
    if (threadIdx.x % 32 == 0) atomicAdd(out, value);
}

#if PART == 0
int main() {}
#endif
