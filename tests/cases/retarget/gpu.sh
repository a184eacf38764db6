# shellcheck shell=bash
# Stored device bitcode is linked again for another GPU.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
make_stand_in
write_axpy
for host in -fno-lto -flto=thin; do
    device_compile $host axpy.cu multiply.cu
    "$INGOT" ar rcs libdev.a multiply.o
    link_stand_in axpy.o libdev.a -Wl,--store-bitcode -o app
    rm ./*.o libdev.a
    "$INGOT" retarget app -o same
    has 'sm_80 +ptx' "$INGOT" bundle list same
    "$INGOT" retarget same --gpu-arch=sm_90 --cuda-path="$CUDA"
    has 'sm_90 +cubin' "$INGOT" bundle list same
    lacks sm_80 "$INGOT" bundle list same
    prints '2 4 6 8' ./same
done
fails "$INGOT" retarget app --gpu-arch=sm_75
has 'has kernels only for sm_80' cat errors
