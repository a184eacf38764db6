__device__ float scale = 2;
__global__ void axpy(float *x, float *y) { y[threadIdx.x] = scale * x[threadIdx.x]; }
