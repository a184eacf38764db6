# shellcheck shell=bash
# One dot product compiles for six targets.
cp "$TESTS/cases/toolbox/sources/dot.ll" .
compiles_to() {
    local pattern=$1
    shift
    has "$pattern" "$INGOT" llc "$@" dot.ll -o -
}
compiles_to '\smulps' -march=x86-64
compiles_to 'vmulps' -mtriple=x86_64-unknown-linux-gnu -mcpu=haswell
compiles_to 'fmul\s+v[0-9]+\.4s' -mtriple=aarch64-linux-gnu
compiles_to 'vfmul\.vv' -march=riscv64 -mattr=+v
compiles_to 'xvmulsp' -march=ppc64le -mcpu=pwr9
compiles_to 'global_load_dwordx4' -march=amdgcn -mcpu=gfx90a
compiles_to 'ld\.global' -march=nvptx64 -mcpu=sm_80
compiles_to 'ld\.shared' -march=nvptx64 -O0
for target in aarch64:AArch64 riscv64:RISC-V ppc64le:PowerPC64; do
    "$INGOT" llc -march="${target%:*}" -filetype=obj dot.ll
    has "Machine: +${target#*:}" llvm-readelf-22 -h dot.o
done

files <<'END'
--- main.c
#include <stdio.h>
void dot(float *a, float *b, float *result);
_Alignas(16) float a[] = {1, 2, 3, 4}, b[] = {5, 6, 7, 8}, result;
__attribute__((constructor)) static void start(void) { dot(a, b, &result); }
int main(void) { printf("%g\n", result); }
END
cc -emit-llvm -c main.c
"$INGOT" llc main.bc
"$INGOT" llc -filetype=obj dot.ll
link_c main.s dot.o -o app
prints 70 ./app

fails "$INGOT" llc -march=vax dot.ll
has 'vax' cat errors
fails "$INGOT" llc -march=nvptx64 -filetype=obj dot.ll
has 'only PTX text' cat errors
