# shellcheck shell=bash
# Each AMD kernel asks for the shared memory, stack and inputs that clang's own device link gives it, whatever it calls
# in other files.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
make_hip_stand_in
files <<'END'
--- callees.hip
extern __shared__ double dynamic[];
__shared__ int common[10];
__device__ __attribute__((noinline)) double use_dynamic(int at) {
    dynamic[THREAD] = at;
    __builtin_amdgcn_s_barrier();
    return dynamic[at];
}
__device__ int read_common(int at) { return common[at]; }
__device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) * fibonacci(n - 2); }
__device__ int exchange(int x) {
    __shared__ int tile[33];
    tile[THREAD] = x;
    __builtin_amdgcn_s_barrier();
    return tile[x];
}
__device__ int depth(int x) { return x + __builtin_amdgcn_workitem_id_z(); }
__device__ int (*table[2])(int) = {exchange, depth};
__device__ __attribute__((weak)) int hook(int x) { return 1; }
extern "C" __global__ void hooked(int *p) { *p = hook(*p); }
--- main.hip
extern __shared__ int common[10];
extern __device__ int (*table[2])(int);
__device__ double use_dynamic(int);
__device__ int read_common(int), fibonacci(int);
__device__ int hook(int x) { return x + __builtin_amdgcn_workgroup_id_y(); }
extern "C" {
__global__ void mixed(double *p) {
    __shared__ char own[3];
    own[THREAD] = *p;
    *p = use_dynamic(*p) + own[1];
}
__global__ void shared(int *p) {
    common[THREAD] = *p;
    __builtin_amdgcn_s_barrier();
    *p = read_common(p[1]);
}
__global__ void recursive(int *p) { *p = fibonacci(*p); }
__global__ void indirect(int *p) { *p = table[*p](p[1]); }
}
int main() {}
END
# needs CODE_OBJECT: each field of each kernel descriptor, but for the counts of registers and the size of the frames.
needs() {
    llvm-objdump-22 --disassemble-all --section=.rodata "$1" | awk '/^.amdhsa_kernel/ { kernel = $2 }
        /^\t\.amdhsa_/ && !/next_free|accum_offset|private_segment_fixed_size/ { print kernel, $1, $2 }' | sort
}
for level in 0 2; do
    hip_compile -O$level main.hip callees.hip
    cxx -O2 --offload-link --offload-arch=gfx90a -fgpu-rdc -flto-partitions=1 -nogpulib -no-hip-rt -w main.o callees.o \
        -L. -lamdhip64 -Wl,-rpath,"$PWD" -o theirs
    needs "$(code_object "$(bundle_of theirs)")" >expected
    has '^recursive .amdhsa_uses_dynamic_stack 1$' cat expected
    has '^mixed .amdhsa_uses_dynamic_stack 0$' cat expected
    link_hip main.o callees.o -o app
    needs "$(code_object "$(bundle_of app)")" | diff expected -
done
