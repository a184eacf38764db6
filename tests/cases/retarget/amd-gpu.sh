# shellcheck shell=bash
# Stored code for a family of AMD's GPUs is linked again for one of them.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
# shellcheck source=tests/cases/gpu/openmp.bash
source "$TESTS/cases/gpu/openmp.bash"
make_hip_stand_in
files <<'END'
--- main.hip
__device__ float scale(float, float, float);
__global__ void apply(float *p) { p[THREAD] = scale(p[THREAD], p[THREAD + 64], p[THREAD + 128]); }
int main() { apply<<<1, 1>>>(nullptr); }
--- scale.hip
__device__ float scale(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
END
for form in -fno-lto -flto=thin --no-offload-new-driver; do
    hip_compile --offload-arch=gfx9-generic -mcode-object-version=6 $form main.hip scale.hip
    "$INGOT" ar rcs libdev.a scale.o
    link_hip main.o libdev.a -Wl,--store-bitcode -o app
    rm ./*.o libdev.a
    "$INGOT" retarget app -o moved
    has 'gfx9-generic +hsaco' "$INGOT" bundle list moved
    llvm-strip-22 moved
    "$INGOT" retarget moved --gpu-arch=gfx906:xnack+,gfx900
    prints "$(./app)" ./moved
    lacks generic "$INGOT" bundle list moved
    code=$(code_object registered gfx906:xnack+)
    has 'Flags:.*gfx906, xnack\+' llvm-readelf-22 -h "$code"
    # Only the newer processor has this instruction.
    has v_fmac_f32 llvm-objdump-22 -d "$code"
    lacks v_fmac_f32 llvm-objdump-22 -d "$(code_object registered gfx900)"
done
fails "$INGOT" retarget app --gpu-arch=gfx1030
has 'has kernels only for gfx9-generic, which gfx1030 cannot run' cat errors
fails "$INGOT" retarget app --gpu-arch=sm_80
has "the program has no code for NVIDIA's GPUs" cat errors

write_regions
openmp_compile --offload-arch=gfx90a regions.c twice.c
cxx --ld-path="$INGOT" regions.o twice.o "${OPENMP_LIBRARIES[@]}" -Wl,--store-bitcode -o app
"$INGOT" retarget app --gpu-arch=gfx90a:xnack- --device-lib-path="$RUNTIME"
has 'gfx90a:xnack- +hsaco' "$INGOT" bundle list app
has "^$REGIONS_PRINT [01]\$" ./app
