# shellcheck shell=bash
# With Debian's ROCm: its headers, its device libraries, its runtime, and the library with which that reads bundles.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
write_hip_program
files <<'END'
--- inspect.c
#include <amd_comgr.h>
#include <stdio.h>
#include <stdlib.h>
#define TRY(call) if (amd_comgr_##call != AMD_COMGR_STATUS_SUCCESS) return puts(#call), 1
static char bytes[1 << 20];
// usage: inspect BUNDLE ISA DESCRIPTOR
int main(int count, char **words) {
    size_t size = fread(bytes, 1, sizeof bytes, fopen(words[1], "r"));
    amd_comgr_data_t bundle, code;
    TRY(create_data(AMD_COMGR_DATA_KIND_FATBIN, &bundle));
    TRY(set_data(bundle, size, bytes));
    amd_comgr_code_object_info_t found = {words[2]};
    TRY(lookup_code_object(bundle, &found, 1));
    if (!found.size) return puts("none"), 0;
    TRY(create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &code));
    TRY(set_data(code, found.size, bytes + found.offset));
    char isa[100], shared[100];
    TRY(get_data_isa_name(code, &(size_t){sizeof isa}, isa));
    amd_comgr_symbol_t symbol;
    uint64_t descriptor_size;
    TRY(symbol_lookup(code, words[3], &symbol));
    TRY(symbol_get_info(symbol, AMD_COMGR_SYMBOL_INFO_SIZE, &descriptor_size));
    amd_comgr_metadata_node_t node;
    TRY(get_data_metadata(code, &node));
    TRY(metadata_lookup(node, "amdhsa.kernels", &node));
    TRY(index_list_metadata(node, 0, &node));
    TRY(metadata_lookup(node, ".group_segment_fixed_size", &node));
    TRY(get_metadata_string(node, &size, NULL));
    TRY(get_metadata_string(node, &size, shared));
    printf("%s %d %s\n", isa, (int)descriptor_size, shared);
}
--- sine.hip
extern "C" __device__ float __ocml_sin_f32(float);
extern "C" __device__ unsigned long __ockl_get_local_size(unsigned);
__global__ void sine(float *x) { *x = __ocml_sin_f32(*x) * __ockl_get_local_size(0); }
int main() {}
END
# __syncthreads() needs hip.bc, which clang no longer links.
rocm_build --offload-arch=gfx90a:xnack- -o app main.hip reverse.hip
has '^(error [0-9]+|8 6 4 2)$' ./app
has 'libamdhip64' llvm-readelf-22 -d app
lacks __start_llvm_offload_entries llvm-nm-22 app
cc inspect.c -lamd_comgr -o inspect
isa=amdgcn-amd-amdhsa--gfx90a
prints "$isa:xnack- 64 16" ./inspect "$(bundle_of app)" $isa:sramecc+:xnack- _Z7reversePf.kd
prints none ./inspect app.bundle $isa:sramecc+:xnack+ _Z7reversePf.kd

# A build that compiles and links apart, as CMake's does.
cp reverse.hip reverse.cpp
echo '-x hip -o reverse.o reverse.cpp' >arguments
rocm_build --offload-arch=gfx90a -c @arguments
rocm_build --offload-arch=gfx90a -c main.hip
rocm_build --hip-link --offload-arch=gfx90a -fgpu-rdc main.o reverse.o -o apart
has '^(error [0-9]+|8 6 4 2)$' ./apart
prints "$isa 64 16" ./inspect "$(bundle_of apart)" $isa:sramecc+:xnack+ _Z7reversePf.kd

# The libraries are found unasked, and nothing is left of them but the inlined code.
for archs in gfx90a:64 gfx1030:32; do
    hip_compile --offload-arch="${archs%:*}" sine.hip
    link_cxx sine.o -lamdhip64 -o sine
    code=$(code_object "$(bundle_of sine)" "${archs%:*}")
    lacks '__oc' llvm-nm-22 "$code"
    has 'v_fma' llvm-objdump-22 -d "$code"
    has "wavefront_size: ${archs#*:}" llvm-readelf-22 --notes "$code"
done
link_cxx sine.o -lamdhip64 -Wl,--lto-O0 -o sine
has '__ocml_sin_f32' llvm-nm-22 "$(code_object "$(bundle_of sine)" gfx1030)"

mkdir -p rocm/amdgcn
fails link_cxx sine.o -lamdhip64 -Wl,--rocm-path=rocm
has 'undefined device symbol for gfx1030: __ocml_sin_f32' cat errors
has 'rocm-path' cat errors
ln -s $ROCM_BITCODE rocm/amdgcn/bitcode
link_cxx sine.o -lamdhip64 -Wl,--rocm-path=rocm -o sine
