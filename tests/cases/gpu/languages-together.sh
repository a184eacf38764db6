# shellcheck shell=bash
# One program, and even one object, holds CUDA, HIP and OpenMP. Each runtime is told only of its own.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
# shellcheck source=tests/cases/gpu/openmp.bash
source "$TESTS/cases/gpu/openmp.bash"
make_stand_in
make_hip_stand_in
write_axpy
write_regions
files <<'END'
--- clear.hip
__global__ void clear(int *p) { *p = 0; }
void with_hip() { clear<<<1, 1>>>(nullptr); }
--- main.cpp
int with_cuda();
void with_hip();
extern "C" int with_openmp();
int main() { with_cuda(), with_hip(), with_openmp(); }
END
sed -i 's/int main() {/int with_cuda() {/; $s/}/return 0; }/' axpy.cu
device_compile axpy.cu multiply.cu
hip_compile clear.hip
# The regions really run, on the runtime's device for the host's CPU.
openmp_compile -fopenmp-targets=x86_64-pc-linux-gnu,nvptx64-nvidia-cuda -Xopenmp-target=nvptx64-nvidia-cuda -march=sm_80 \
    -Dmain=with_openmp regions.c twice.c
objects=(axpy.o multiply.o clear.o regions.o twice.o)
"$INGOT" -r "${objects[@]}" -o all.o
for inputs in "${objects[*]}" all.o; do
    read -ra inputs <<<"$inputs"
    link_openmp main.cpp "${inputs[@]}" -L. -lcudart -lamdhip64 -Wl,-rpath,"$PWD",--cuda-path="$CUDA" -o app
    OMP_TARGET_OFFLOAD=MANDATORY ./app >printed 2>log
    prints "bundle kernel _Z5clearPi 2 4 6 8 launch _Z5clearPi $REGIONS_PRINT 1 unregistered" xargs <printed
    prints 'kernel _Z4axpyfPfS_' grep -E '^(kernel|variable)' log
    prints 'sm_80.cubin sm_80.ptx gfx90a.hsaco x86_64.so sm_80.cubin' eval "'$INGOT' bundle list app | awk '{ print \$2 \".\" \$3 }' | xargs"
done
