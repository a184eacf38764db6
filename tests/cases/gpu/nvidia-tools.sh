# shellcheck shell=bash
# NVIDIA's own tools and runtime accept what Ingot writes.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
write_axpy
device_compile --offload-arch=sm_80,sm_90 axpy.cu
# Older code suits every later architecture.
device_compile --offload-arch=sm_75 multiply.cu
link_real axpy.o multiply.o -Wl,--cuda-path="$CUDA" -o app
has '^(error [0-9]+|2 4 6 8)$' ./app
for arch in sm_80 sm_90; do
    has "$arch\.cubin" "$CUDA/bin/cuobjdump" --list-elf app
    has "$arch\.ptx" "$CUDA/bin/cuobjdump" --list-ptx app
done
has 'Function _Z4axpyfPfS_' "$CUDA/bin/cuobjdump" --dump-resource-usage app
link_real axpy.o multiply.o -Wl,--ptxas="$CUDA/bin/ptxas",--time -o again 2>report
has '2 +cubins reused' cat report
cmp app again

# nvlink compiles the PTX for a later GPU.
link_real axpy.o multiply.o -Wl,--no-cubin -o app
lacks cubin "$INGOT" bundle list app
llvm-objcopy-22 --dump-section .nv_fatbin=app.fatbin app
"$CUDA/bin/nvlink" -arch sm_100 app.fatbin -o later.cubin
has _Z4axpyfPfS_ llvm-readelf-22 -s later.cubin

files <<'END'
--- sine.cu
extern "C" __device__ float __nv_sinf(float);
__global__ void sine(float *x) { *x = __nv_sinf(*x); }
int main() {}
END
device_compile sine.cu
link_real sine.o -Wl,--ptxas="$CUDA/bin/ptxas" -o sine
lacks 'call|__nv_sinf|reflect' ptx sine

# From source with NVIDIA's headers, beside an object that has a finished fatbin.
echo '__global__ void whole() {}' >whole.cu
device_compile -fno-gpu-rdc -fno-offload-lto --no-offload-new-driver --cuda-path="$CUDA" -w whole.cu
INGOT_CC=clang-22 "$INGOT" c++ -O2 -w --cuda-path="$CUDA" --offload-arch=sm_80 axpy.cu multiply.cu whole.o -o app
has '^(error [0-9]+|2 4 6 8)$' ./app
has 'entry _Z4axpyfPfS_' ptx app
has 'Function _Z5wholev' "$CUDA/bin/cuobjdump" --dump-resource-usage app

# After clang's own device link, nothing is linked or registered again.
device_compile axpy.cu multiply.cu
PATH=$CUDA/bin:$PATH link_real --offload-link -w --cuda-path="$CUDA" axpy.o multiply.o -Wl,--gc-sections -o app
prints 1 eval "$INGOT bundle list app | wc -l"
has llvm_offload_entries llvm-readelf-22 -S app
has '^(error [0-9]+|2 4 6 8)$' ./app
