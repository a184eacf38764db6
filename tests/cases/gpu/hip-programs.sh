# shellcheck shell=bash
# HIP's kernels and variables are linked and registered as clang's own device link does it, from either of its drivers.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
make_hip_stand_in
files <<'END'
--- fill.h
template <class T> __global__ void fill(T *p, T value) { p[THREAD] = value; }
--- tables.hip
#include "fill.h"
__constant__ int scale;
__device__ int offset = 100;
texture<float, 2, 1> picture;
surface<void, 3> canvas;
#if __clang_major__ > 19
__managed__ int counter = 7;
#endif
__device__ int look_up(int at) { return at * scale + offset; }
namespace { __global__ void step(int *p) { p[THREAD] += 1; } }
void prepare(int *p) { fill<<<1, 4>>>(p, 5); step<<<1, 4>>>(p); }
--- exchange.hip
__device__ __attribute__((noinline)) int exchange(int x) {
    __shared__ int tile[100];
    tile[THREAD] = x;
    __builtin_amdgcn_s_barrier();
    return tile[x];
}
__device__ int never_called() { return 1; }
--- unused.hip
__device__ int missing();
__global__ void unused(int *p) { *p = missing(); }
--- main.hip
#include "fill.h"
extern __device__ int offset;
__device__ int look_up(int), exchange(int);
void prepare(int *);
__global__ void gather(int *p) {
    __shared__ int own[16];
    own[THREAD] = exchange(look_up(p[THREAD]));
    __builtin_amdgcn_s_barrier();
    p[THREAD] = own[*p];
}
int main() {
    hipGetSymbolSize(nullptr, &offset);
    fill<<<1, 4>>>((int *)nullptr, 0);
    prepare(nullptr);
    gather<<<1, 4>>>(nullptr);
    return 0;
}
--- secret.hip
static __device__ int secret;
__global__ void tell(int *p) { *p = secret; }
int main() { hipGetSymbolSize(nullptr, &secret); }
END
# calls PROGRAM: each distinct call of the runtime. clang registers a template's kernel once for each file that has it.
calls() { "$1" | sort -u; }
# metadata CODE_OBJECT: a line for each kernel, without the counts of registers.
metadata() {
    llvm-readelf-22 --notes "$1" | sed -n '/^amdhsa.kernels/,$p' | grep -v gpr_count | sed "s/^    .args/  - .args/" | tr -d '\n' |
        sed -E 's/  - \.args:|amdhsa.target/\n&/g' | sort
}
exports() { llvm-nm-22 -D --format=posix "$1" | grep -v __hip_cuid | cut -d' ' -f1,2; }
registers() { llvm-readelf-22 --notes "$1" | awk '/gpr_count|private_segment_fixed_size/ { sum += $NF } END { print sum }'; }
instructions() { llvm-objdump-22 -d "$1" | grep -P '^\t[a-z]' | grep -Ecv 's_nop|s_code_end'; }

targets=--offload-arch=gfx90a:xnack+,gfx1100
for driver in --offload-new-driver:--offload-link --no-offload-new-driver:--hip-link; do
    hip_compile $targets "${driver%:*}" main.hip tables.hip exchange.hip unused.hip
    cxx -O2 "${driver#*:}" $targets -fgpu-rdc -flto-partitions=1 -nogpulib -no-hip-rt -w main.o tables.o exchange.o -L. -lamdhip64 -Wl,-rpath,"$PWD" -o theirs
    calls ./theirs >expected
    mv registered theirs.bundle
    has '^managed counter size=4 align=4 value=7$' cat expected

    # Only device code needs the first member, and nothing needs the second.
    rm -f libdev.a
    "$INGOT" ar rcs libdev.a exchange.o unused.o
    link_hip libdev.a main.o tables.o -Wl,--gc-sections -o app
    prints "$(cat expected)" calls ./app
    has '\.hip_fatbin .* 4096$' llvm-readelf-22 -SW app
    for arch in gfx90a:xnack+ gfx1100; do
        ours=$(code_object registered $arch)
        theirs=$(code_object theirs.bundle $arch)
        has 'group_segment_fixed_size: 464 .*name: +_Z6gatherPi' metadata "$ours"
        prints "$(metadata "$theirs")" metadata "$ours"
        prints "$(exports "$theirs")" exports "$ours"
        lacks 'look_up|never_called|unused' llvm-nm-22 "$ours"
        test "$(registers "$ours")" -le "$(registers "$theirs")"
        test "$(instructions "$ours")" -le "$(instructions "$theirs")"
    done

    "$INGOT" -r main.o tables.o exchange.o -o all.o
    link_hip all.o -o partial
    prints "$(cat expected)" calls ./partial

    # After clang's own device link, nothing is linked or registered again.
    link_hip "${driver#*:}" $targets -fgpu-rdc -nogpulib -no-hip-rt -w main.o tables.o exchange.o -o wrapped
    prints "$(./theirs)" ./wrapped
done
link_hip libdev.a main.o tables.o -Wl,--gc-sections,--time -o again 2>report
lacks 'rebuilt|libLLVM' cat report
cmp app again

# Both drivers in one shared library, with bitcode for the host. The stand-in ends a program that registers two bundles.
hip_compile $targets -flto=thin -Dmain=run main.hip
link_hip -shared main.o tables.o libdev.a -Wl,--gc-sections -o libkernels.so
echo 'int run(); int main() { run(); }' >start.cpp
link_hip start.cpp ./libkernels.so -o app
prints "$(grep -v '^launch' expected)" eval 'calls ./app | grep -v ^launch'
lacks '__hip_fatbin|gpubin' llvm-nm-22 -D libkernels.so

CLANG=19 hip_compile -flto tables.hip
hip_compile -O0 main.hip exchange.hip
for level in 0 2; do
    link_hip main.o tables.o exchange.o -Wl,--lto-O$level -o app
    has '^texture picture dimensions=2 normalized=1 extern=0$' ./app
    has '^launch _Z6gatherPi$' ./app
    has 'group_segment_fixed_size: 464 .*name: +_Z6gatherPi' metadata "$(code_object registered)"
done

# clang's own link leaves this variable undefined.
hip_compile secret.hip
link_hip secret.o -o app
has '^look up _ZL6secret\.static\.' ./app
has '_ZL6secret\.static\.' llvm-nm-22 -D "$(code_object registered)"
