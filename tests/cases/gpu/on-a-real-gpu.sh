# shellcheck shell=bash
# Runs only where there is an NVIDIA GPU.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
# shellcheck source=tests/cases/gpu/openmp.bash
source "$TESTS/cases/gpu/openmp.bash"
write_axpy
device_compile --offload-arch=sm_75,sm_80,sm_90 axpy.cu multiply.cu
for form in --no-cubin --cuda-path="$CUDA"; do
    for format in none lz4 zstd; do
        link_real axpy.o multiply.o -Wl,"$form",--compress-fatbin=$format -o app
        prints '2 4 6 8' ./app
    done
done

export OMP_TARGET_OFFLOAD=MANDATORY
arch=$(/usr/lib/llvm-22/bin/nvptx-arch | sed -n 1p)
write_regions
for level in 0 2; do
    openmp_compile --offload-arch="$arch" -O$level regions.c twice.c
    link_openmp regions.o twice.o -Wl,--ptxas="$PTXAS_12",--lto-O$level -o app
    prints "$REGIONS_PRINT 1" ./app
done

sed -i 's/int main() {/extern "C" int with_openmp();\nint main() {\n    with_openmp();/' axpy.cu
device_compile --offload-arch="$arch" axpy.cu multiply.cu
openmp_compile --offload-arch="$arch" -Dmain=with_openmp regions.c
link_real axpy.o multiply.o regions.o twice.o "${OPENMP_LIBRARIES[@]}" -Wl,--ptxas="$PTXAS_12" -o app
prints "$REGIONS_PRINT 1"$'\n2 4 6 8' ./app
