# shellcheck shell=bash
# clang 22's OpenMP code finds a device runtime where LLVM 22 installs one. Debian has none, so this one is a stand-in.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
files <<'END'
--- runtime.c
__attribute__((visibility("protected"))) long __omp_rtl_device_environment;
int __kmpc_target_init(void *kernel, void *launch) { return __omp_rtl_device_environment ? 0 : -1; }
void __kmpc_target_deinit(void) {}
int __kmpc_get_hardware_thread_id_in_block(void) { return 0; }
void __kmpc_barrier_simple_spmd(void *place, int thread) {}
void __kmpc_unused(void) {}
--- main.c
#pragma omp requires unified_address
int main(void) {
    int x = 1;
#pragma omp target map(tofrom : x)
    x *= 3;
    return x - 3;
}
--- other.c
void other(int *x) {
#pragma omp target map(tofrom : x[:1])
    ++*x;
}
END
for triple in nvptx64-nvidia-cuda amdgcn-amd-amdhsa; do
    mkdir -p llvm/lib/$triple
    cc -O2 -flto -fvisibility=hidden --target=$triple -nogpulib -Xclang -mcode-object-version=none -w -c runtime.c
    "$INGOT" ar rcs llvm/lib/$triple/libompdevice.a runtime.o
done
compile() { cc -O2 -w -fopenmp -foffload-lto -nogpulib --cuda-feature=+ptx80 -c "$@"; }
libraries=(-Lllvm/lib -L/usr/lib/llvm-22/lib "-Wl,-rpath,/usr/lib/llvm-22/lib,--cuda-path=$CUDA" -fopenmp -lomptarget)
compile --offload-arch=sm_80,sm_90,gfx90a main.c
link_c main.o "${libraries[@]}" -o app
./app
"$INGOT" bundle extract app -o parts
prints '1.sm_80.cubin 2.sm_90.cubin 3.gfx90a.hsaco' eval 'ls parts | xargs'
for image in parts/*; do
    has '__omp_offloading.*_main_l4_kernel_environment' llvm-nm-22 --extern-only "$image"
    has '__omp_rtl_device_environment' llvm-nm-22 --extern-only "$image"
    lacks '__kmpc' llvm-nm-22 "$image"
done

# `ingot cc` keeps clang's own device link out of the way, which would leave the bounds of the entries' section.
INGOT_CC=clang-22 "$INGOT" cc -O2 -w -fopenmp --offload-arch=gfx90a -nogpulib main.c other.c -Lllvm/lib \
    -Wl,-rpath,/usr/lib/llvm-22/lib -o app
./app
has 'gfx90a +hsaco' "$INGOT" bundle list app
lacks __start_llvm_offload_entries llvm-nm-22 app

compile --offload-arch=sm_80,sm_90 other.c
fails link_c main.o other.o "${libraries[@]}"
has "other.o has no OpenMP code for AMD's GPUs" cat errors
compile --offload-arch=sm_80 -fno-offload-lto --cuda-path="$CUDA" main.c
fails link_c main.o "${libraries[@]}"
has 'main.o has machine code for sm_80' cat errors
