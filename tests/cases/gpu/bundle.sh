# shellcheck shell=bash
# Standalone fatbins, against NVIDIA's writer and readers.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
write_axpy
device_compile multiply.cu axpy.cu
device_compile --offload-device-only -emit-llvm axpy.cu -o axpy.bc
files <<'END'
--- clear.ll
define ptx_kernel void @clear(ptr addrspace(1) %p) {
  store i32 0, ptr addrspace(1) %p
  ret void
}
END
"$INGOT" bundle create axpy.bc multiply.o clear.ll --arch=sm_80,sm_90a,sm_100 --cuda-path "$CUDA" -o all.fatbin
has 'entry clear' ptx all.fatbin
lacks 'call|multiply' ptx all.fatbin
has '^ +4 +sm_90a +ptx' "$INGOT" bundle list all.fatbin
"$INGOT" bundle extract all.fatbin -o parts
"$CUDA/bin/ptxas" -arch sm_80 parts/2.sm_80.ptx -o again.cubin

# NVIDIA's writer, compressing or not, gives back the same PTX, and makes the same container.
fatbinary() { "$CUDA/bin/fatbinary" -64 --create=theirs.fatbin "$@"; }
fatbinary --compress=false --image3=kind=ptx,sm=80,file=parts/2.sm_80.ptx
"$INGOT" bundle extract theirs.fatbin -o plain
"$INGOT" bundle create plain/1.sm_80.ptx --no-cubin -o ours.fatbin
cmp ours.fatbin theirs.fatbin
for mode in speed size; do
    fatbinary --compress-all --compress-mode=$mode --image3=kind=ptx,sm=80,file=parts/2.sm_80.ptx \
        --image3=kind=elf,sm=80,file=parts/1.sm_80.cubin
    lacks 'reqntid|ld\.param\.b32.*_Z4axpyfPfS__param_0' strings theirs.fatbin
    "$INGOT" bundle extract theirs.fatbin -o $mode
    cmp $mode/*.ptx plain/1.sm_80.ptx
    cmp $mode/*.cubin parts/1.sm_80.cubin
done
# NVIDIA's readers take what Ingot has compressed, and its flags are those of their own writer.
flags() { od -An -tx8 -j56 -N8 "$1"; }
for format in lz4:speed zstd:size; do
    "$INGOT" bundle create plain/1.sm_80.ptx --no-cubin --compress-fatbin="${format%:*}" -o packed.fatbin
    fatbinary --compress-all --compress-mode="${format#*:}" --image3=kind=ptx,sm=80,file=plain/1.sm_80.ptx
    prints "$(flags theirs.fatbin)" flags packed.fatbin
    test "$(stat -c%s packed.fatbin)" -lt "$(stat -c%s ours.fatbin)"
    has 'entry clear' ptx packed.fatbin
    "$CUDA/bin/nvlink" -arch sm_90 packed.fatbin -o linked.cubin
    has 'clear' llvm-nm-22 linked.cubin

    link_real axpy.o multiply.o -Wl,--cuda-path="$CUDA",--compress-fatbin="${format%:*}" -o app
    llvm-objcopy-22 --dump-section .nv_fatbin=embedded.fatbin app
    "$INGOT" bundle extract app -o unpacked
    test "$(stat -c%s embedded.fatbin)" -lt "$(stat -c%s unpacked/1.sm_80.cubin)"
    has 'Function _Z4axpyfPfS_' "$CUDA/bin/cuobjdump" --dump-resource-usage app
    has '^(error [0-9]+|2 4 6 8)$' ./app
done
fails link_real axpy.o multiply.o -Wl,--compress-fatbin=gzip
has 'the formats are none, lz4 and zstd' cat errors

for entry in 1.sm_80 3.sm_90a 5.sm_100; do
    fatbinary --compress=false --image3=kind=elf,sm=${entry#*_},file=parts/$entry.cubin
    python3 -c 'assert open("theirs.fatbin", "rb").read()[16:] in open("all.fatbin", "rb").read()'
done

fails "$INGOT" bundle create axpy.bc -o none.fatbin
has 'undefined device symbol for sm_80: multiply' cat errors
fails "$INGOT" bundle create axpy.bc multiply.o --arch=sm_75 -o none.fatbin
has 'axpy.bc has kernels only for sm_80' cat errors
fails "$INGOT" bundle create axpy.bc plain/1.sm_80.ptx -o none.fatbin
test ! -e none.fatbin
fails "$INGOT" bundle list clear.ll
for size in 10 40 100 1000; do
    head -c $size all.fatbin >cut.fatbin
    fails "$INGOT" bundle list cut.fatbin
    has 'truncated or damaged' cat errors
done
