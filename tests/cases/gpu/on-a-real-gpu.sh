# shellcheck shell=bash
# Runs only where there is an NVIDIA GPU.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
write_axpy
device_compile --offload-arch=sm_75,sm_80,sm_90 axpy.cu multiply.cu
for form in --no-cubin --cuda-path="$CUDA"; do
    link_real axpy.o multiply.o -Wl,"$form" -o app
    prints '2 4 6 8' ./app
done
