# shellcheck shell=bash
# A program never lacks its kernels in silence.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
write_axpy
error() { has "$1" cat errors; }
device_compile axpy.cu
fails link_real axpy.o
error 'undefined device symbol for sm_80: multiply\(float, float\)'
error 'referenced by axpy.o'

device_compile --offload-arch=sm_90 multiply.cu
"$INGOT" ar rcs libdev.a multiply.o
fails link_real axpy.o libdev.a
error 'defined in libdev.a\(multiply.o\), but only for sm_90'

echo '__global__ void late() {}' >late.cu
device_compile --offload-arch=sm_90a late.cu
device_compile multiply.cu
fails link_real axpy.o multiply.o late.o
error 'late.o has kernels only for sm_90a, which sm_80 cannot run'

cp multiply.o other.o
fails link_real axpy.o multiply.o other.o
error 'duplicate device symbol for sm_80: multiply\(float, float\)'
error 'defined in other.o'

# This ptxas sees a version from the future.
printf '#!/bin/sh\n[ ! -f device.ptx ] || sed -i "s/^.version .*/.version 99.0/" device.ptx\nexec %s "$@"\n' "$CUDA/bin/ptxas" >old-ptxas
chmod +x old-ptxas
fails link_real axpy.o multiply.o -Wl,--ptxas=./old-ptxas
error 'the device code for sm_80 is PTX 8.0, which is too new for ./old-ptxas'
fails link_real axpy.o multiply.o -Wl,--ptxas=./none
error 'cannot run ./none'

device_compile -fno-offload-lto --cuda-path="$CUDA" -w multiply.cu -o assembled.o
fails link_real axpy.o assembled.o
error 'assembled.o has machine code for sm_80'
device_compile -fno-offload-lto --no-offload-new-driver --cuda-path="$CUDA" -w axpy.cu -o old-style.o
fails link_real old-style.o
error "old-style.o has relocatable CUDA code in NVIDIA's format"

llvm-objcopy-22 --remove-section .llvm.offloading axpy.o stripped.o
fails link_real stripped.o multiply.o
error 'stripped.o declares kernels, but its device code is missing'
llvm-objcopy-22 --dump-section .llvm.offloading=whole axpy.o
head -c 300 whole >part
llvm-objcopy-22 --update-section .llvm.offloading=part axpy.o cut.o
fails link_real cut.o multiply.o
error 'cannot read the device code in cut.o'
test ! -e a.out
