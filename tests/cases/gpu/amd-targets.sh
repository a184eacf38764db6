# shellcheck shell=bash
# Code for AMD's GPUs is linked only with code that can run beside it, and `ingot bundle` makes bundles of it.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
make_hip_stand_in
files <<'END'
--- main.hip
__device__ int twice(int);
__global__ void first(int *p) { *p = twice(*p); }
int main() {}
--- twice.hip
__device__ __attribute__((noinline)) int twice(int x) { return 2 * x; }
--- second.hip
__global__ void second() {}
--- managed.hip
__managed__ int counter;
--- clear.ll
define amdgpu_kernel void @clear(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p
  ret void
}
END
error() { has "$1" cat errors; }
targets() { clang-offload-bundler-22 --list --type=o --input="$1" | sed -n 's/^hipv4-amdgcn-amd-amdhsa--//p' | sort | xargs; }

# Code for either mode, or for the whole family, serves each more exact target.
hip_compile --offload-arch=gfx906:xnack+,gfx906:xnack- -mcode-object-version=6 main.hip
hip_compile --offload-arch=gfx906:sramecc+ -mcode-object-version=6 second.hip
hip_compile --offload-arch=gfx9-generic -mcode-object-version=6 twice.hip
link_hip main.o second.o twice.o -o app
prints 'gfx906:sramecc+:xnack+ gfx906:sramecc+:xnack-' targets "$(bundle_of app)"
has 'Flags:.*gfx906, xnack-, sramecc\+' llvm-readelf-22 -h "$(code_object app.bundle gfx906:sramecc+:xnack-)"

hip_compile --offload-arch=gfx90a:xnack+ main.hip twice.hip
hip_compile --offload-arch=gfx90a:xnack- --no-offload-new-driver second.hip
fails link_hip main.o twice.o second.o
error 'second.o has kernels only for gfx90a:xnack-, which gfx90a:xnack\+ cannot run'
error 'main.o has kernels for gfx90a:xnack\+'
hip_compile --offload-arch=gfx90a:xnack- twice.hip
fails link_hip main.o twice.o
error 'undefined device symbol for gfx90a:xnack\+: twice\(int\)'
error 'referenced by main.o'
error 'defined in twice.o, but only for gfx90a:xnack-'

hip_compile --offload-arch=gfx1030 main.hip
hip_compile --offload-arch=gfx1030 -mwavefrontsize64 twice.hip
fails link_hip main.o twice.o
error 'the device code for gfx1030 has more than one wavefront size'
error '64 in twice.o'
hip_compile --offload-arch=gfx1030 -mcode-object-version=4 twice.hip
fails link_hip main.o twice.o
error 'more than one code object version'
error '5 in main.o'

hip_compile main.hip twice.hip
cp twice.o other.o
fails link_hip main.o twice.o other.o
error 'duplicate device symbol for gfx90a: twice\(int\)'
CLANG=19 hip_compile managed.hip
fails link_hip main.o twice.o managed.o
error 'managed.o does not say how to register the managed variable counter'
hip_compile --no-offload-new-driver second.hip
llvm-objcopy-22 --wildcard --remove-section '__CLANG_OFFLOAD_BUNDLE__*' second.o stripped.o
fails link_hip main.o twice.o stripped.o
error 'stripped.o declares kernels, but its device code is missing'
hip_compile --no-offload-new-driver -flto second.hip
fails link_hip main.o twice.o second.o
error 'second.o is an offload bundle, not an object'
test ! -e a.out

# Bundles from host objects of both drivers, bare bitcode and text.
hip_compile -mcode-object-version=6 main.hip
hip_compile -mcode-object-version=6 --no-offload-new-driver second.hip
hip_compile -mcode-object-version=6 --offload-device-only -emit-llvm --no-gpu-bundle-output twice.hip -o twice.bc
"$INGOT" bundle create main.o second.o twice.bc clear.ll --arch=gfx90a:xnack+,gfx90a:xnack- -o all.bundle
prints 'gfx90a:xnack+ gfx90a:xnack-' targets all.bundle
has '^ +2 +gfx90a:xnack\+ +hsaco' "$INGOT" bundle list all.bundle
"$INGOT" bundle extract all.bundle -o parts
cmp parts/2.gfx90a:xnack+.hsaco "$(code_object all.bundle gfx90a:xnack+)"
prints '_Z5firstPi.kd _Z6secondv.kd clear.kd' eval "llvm-nm-22 -Dj parts/2.* | grep kd | xargs"
"$INGOT" bundle create main.o twice.bc -o own.bundle
prints gfx90a targets own.bundle

fails "$INGOT" bundle create main.o twice.bc --arch=gfx942 -o none
error 'main.o has kernels only for gfx90a, which gfx942 cannot run'
fails "$INGOT" bundle create main.o --arch=sm_80 -o none
error 'two vendors'
for arch in gfx999 gfx1030:xnack+; do
    fails "$INGOT" bundle create clear.ll --arch=$arch -o none
    error "libLLVM cannot generate code for ${arch%+}"
done
test ! -e none
head -c 5000 all.bundle >cut.bundle
fails "$INGOT" bundle list cut.bundle
error 'truncated or damaged'
