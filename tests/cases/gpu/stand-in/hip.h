// The few declarations that the tests need. AMD's headers take seconds to compile.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define THREAD __builtin_amdgcn_workitem_id_x()

struct dim3 {
    unsigned x, y = 1, z = 1;
    dim3(unsigned x = 1) : x(x) {}
};
template <class T, int dimensions, int is_normalized> struct __attribute__((device_builtin_texture_type)) texture { int id; };
template <class T, int dimensions> struct __attribute__((device_builtin_surface_type)) surface { int id; };
extern "C" {
int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int hipGetSymbolSize(unsigned long *, const void *);
}
