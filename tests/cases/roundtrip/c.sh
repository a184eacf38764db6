# shellcheck shell=bash
# What clang makes of C comes back from a round trip, for several targets and with instrumentation.
source=$TESTS/cases/roundtrip/sources/program.c
for level in -O0 -O2; do
    for debug in -g0 -g; do
        cc "$level" "$debug" -flto=thin -c "$source" -o "thin$level$debug.bc"
    done
done
cc -O3 -g3 -gembed-source -ffast-math -march=x86-64-v4 -fno-discard-value-names -flto=full -c "$source" -o full.bc
cc -O1 -g -fsanitize=address,undefined -fprofile-instr-generate -fcoverage-mapping -flto -c "$source" -o checked.bc
for target in aarch64-linux-gnu riscv64-linux-gnu x86_64-pc-windows-msvc; do
    cc --target="$target" -ffreestanding -O2 -g -flto -c "$source" -o "$target.bc"
done
"$TESTS/bench/roundtrip" "$INGOT" ./*.bc
