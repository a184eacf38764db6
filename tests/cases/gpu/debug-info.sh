# shellcheck shell=bash
# ptxas gets the options that clang gives it for the same flags, also for mixed inputs, stored bitcode and plain PTX.
# shellcheck source=tests/cases/gpu/common.bash
source "$TESTS/cases/gpu/common.bash"
write_axpy
debug='-g --dont-merge-basicblocks --return-at-end'
cat >ptxas <<END
#!/bin/sh
echo "\$*" >"$PWD/arguments"
exec "$CUDA/bin/ptxas" "\$@"
END
chmod +x ptxas

# given: the options of the last run of ptxas, besides the target and the files.
given() { sed -E 's/^-m64 (.*) -arch=.*/\1/' arguments; }
# link ARGUMENT...: ptxas has no remarks, and its cubin is left in parts.
link() {
    "$INGOT" -shared axpy.o multiply.o --ptxas=./ptxas --fatal-warnings --no-lto-cache "$@" -o lib.so
    "$INGOT" bundle extract lib.so -o parts
}
sections() { llvm-readelf-22 -S parts/1.sm_80.cubin; }
# clangs_options FLAG...: in Ingot's spelling, and with ptxas's default for clang's -O2.
clangs_options() {
    device_compile -fno-gpu-rdc -fno-offload-lto --cuda-path="$CUDA" "$@" axpy.cu -### 2>&1 |
        sed -En 's/"//g; s/-O2/-O3/; s/-lineinfo/--generate-line-info/; s/.*ptxas -m64 (.*) --gpu-name.*/\1/p'
}

while read -r section flags; do
    read -ra flags <<<"$flags"
    device_compile "${flags[@]}" axpy.cu multiply.cu
    link
    prints "$(clangs_options "${flags[@]}")" given
    if [ "$section" = none ]; then lacks '\.debug_(line|info)' sections; else has "$section" sections; fi
done <<'END'
none -O2
none -O0
debug_line -O2 -g
debug_line -O2 -gline-tables-only
debug_line -O0 -gline-directives-only
debug_info -O0 -gline-tables-only
debug_info -O2 -g --cuda-noopt-device-debug
debug_info -O0 -g
END

# NVIDIA's writer makes the same container with nvcc's options for -G. It also packs the text, so that comes first.
fatbinary() { "$CUDA/bin/fatbinary" -64 --compress=false -g --cmdline="$debug " --create=theirs.fatbin "$@"; }
fatbinary --image3=kind=ptx,sm=80,file=parts/2.sm_80.ptx
"$INGOT" bundle extract theirs.fatbin -o packed
"$INGOT" bundle create packed/1.sm_80.ptx --ptxas=./ptxas -o ours.fatbin
"$INGOT" bundle extract ours.fatbin -o packed
fatbinary --image3=kind=elf,sm=80,file=packed/1.sm_80.cubin --image3=kind=ptx,sm=80,file=packed/2.sm_80.ptx
cmp ours.fatbin theirs.fatbin

link_real axpy.o multiply.o -Wl,--store-bitcode,--no-cubin -o app
"$INGOT" retarget app --gpu-arch=sm_90 --ptxas=./ptxas
has "^-m64 $debug -arch=sm_90 " cat arguments
has '^(error [0-9]+|2 4 6 8)$' ./app

# One file for the debugger decides for all, unless nothing of it is left.
device_compile -O2 -g axpy.cu
link
prints "$debug" given
device_compile -O2 -g --cuda-noopt-device-debug multiply.cu
link
prints '-O3 --generate-line-info' given

CLANG=19 device_compile -O0 axpy.cu multiply.cu
link
prints -O0 given

device_compile axpy.cu multiply.cu
for level in 0 1; do
    link --lto-O$level
    prints -O$level given
done
