# shellcheck shell=bash
# Device code in LLVM 23's container is linked with that of LLVM 22.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
make_stand_in
write_axpy
device_compile multiply.cu
export -f device_compile
in_23 bash -c 'device_compile --offload-arch=sm_80,sm_90 -flto=thin axpy.cu'
INGOT_LLVM=$LIBRARY_23 link_stand_in axpy.o multiply.o -o app
prints '2 4 6 8' ./app
ptx app >app.ptx
has 'target sm_80' cat app.ptx
has 'target sm_90' cat app.ptx
lacks multiply cat app.ptx
