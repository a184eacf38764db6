# shellcheck shell=bash
# A stored program says which libLLVM it needs, and is retargeted with it.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
files <<'END'
--- main.c
#include <stdio.h>
void scale(float *, int);
void (*volatile call)(float *, int) = scale;
int main(int count, char **words) {
    float values[64] = {21};
    call(values, 64);
    printf("%g\n", values[0]);
}
--- scale.c
asm(".text\nin_assembly: ret");
void scale(float *values, int count) {
#pragma clang loop unroll(disable)
    for (int i = 0; i < count; i++) values[i] *= 2;
}
END
cc -O2 -flto=thin -c main.c
link_c23 -O2 -flto=thin main.o scale.c -Wl,--store-bitcode -o app
has 'needs libLLVM.* 23 or newer' ingot retarget --info app
INGOT_LLVM=$(ldd "$(command -v llc-22)" | grep -o '/.*libLLVM[^ ]*') fails ingot retarget app --cpu x86-64-v3 -o moved
has 'cannot find libLLVM 23 or newer' cat errors
llvm-strip-22 app
INGOT_LLVM=$LIBRARY_23 ingot retarget app --cpu x86-64-v3 -o moved
has ymm llvm-objdump-22 -d moved
INGOT_LLVM=$LIBRARY_23 ingot retarget moved --cpu x86-64 -o back
prints 42 ./back
