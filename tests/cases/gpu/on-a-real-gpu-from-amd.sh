# shellcheck shell=bash
# Runs only where there is an AMD GPU. Debian's ROCm must know it.
# shellcheck source=tests/cases/gpu/hip.bash
source "$TESTS/cases/gpu/hip.bash"
# shellcheck source=tests/cases/gpu/openmp.bash
source "$TESTS/cases/gpu/openmp.bash"
arch=$(/usr/lib/llvm-22/bin/amdgpu-arch | sed -n 1p)
if [[ $arch == gfx1??? ]]; then export WAVEFRONT_SIZE=32; fi
write_hip_program
rocm_build --offload-arch="$arch" main.hip reverse.hip -o app
prints '8 6 4 2' ./app
rocm_build --offload-arch="$arch" -fno-lto -fgpu-rdc --no-offload-new-driver -c main.hip reverse.hip
link_cxx main.o reverse.o -lamdhip64 -o app
prints '8 6 4 2' ./app

write_regions
for level in 0 2; do
    openmp_compile --offload-arch="$arch" -mcode-object-version=4 -O$level regions.c twice.c
    link_openmp regions.o twice.o -Wl,--lto-O$level -o app
    OMP_TARGET_OFFLOAD=MANDATORY prints "$REGIONS_PRINT 1" ./app
done
