# shellcheck shell=bash
# No change to an object's device code, or to a fatbin, makes Ingot crash.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
write_axpy
device_compile multiply.cu axpy.cu
survives_damage axpy.o damaged.o -shared damaged.o multiply.o --no-cubin -o out

"$INGOT" bundle create axpy.o multiply.o --arch=sm_80 --no-cubin -o plain.fatbin
survives_damage plain.fatbin damaged bundle list damaged
"$INGOT" bundle extract plain.fatbin -o parts
for mode in speed size; do
    "$CUDA/bin/fatbinary" -64 --create=packed.fatbin --compress-all --compress-mode=$mode \
        --image3=kind=ptx,sm=80,file=parts/1.sm_80.ptx
    survives_damage packed.fatbin damaged bundle extract damaged -o parts-$mode
done
