# shellcheck shell=bash
# What moves to the new CPU, what stays, and what is refused.
files <<'END'
--- native.c
typedef float Wide __attribute__((vector_size(32)));
Wide count_from(float x) { return (Wide){x, x + 1, x + 2, x + 3, x + 4, x + 5, x + 6, x + 7}; }
--- main.c
typedef float Wide __attribute__((vector_size(32)));
Wide count_from(float);
int printf(const char *, ...);
__attribute__((noinline)) float last(float x) { return count_from(x)[7]; }
__attribute__((noinline)) double residue(double a, double b) { return a * a + b; }
__attribute__((noinline, target("avx512f"))) int special(int x) { return x * 2; }
__attribute__((target_clones("default", "avx2"))) int cloned(int x) { return x + 1; }
int main(int n, char **v) {
    double near_one = 1 + n * 0x1p-30;
    int twice = __builtin_cpu_supports("avx512f") ? special(n) : 2 * n;
    printf("%g %d %d %a\n", last(n), twice, cloned(n), residue(near_one, -1 - n * 0x1p-29));
}
--- kernel.c
__attribute__((noinline)) int kernel(int x) { return __builtin_popcount(x); }
--- small.c
int kernel(int);
int main(int n, char **v) { return kernel(n) - 1; }
END
cc -O2 -w -c native.c
link_c -O2 -w -flto=thin main.c native.o -Wl,--store-bitcode -o app
prints '8 2 2 0x0p+0' ./app
"$INGOT" retarget app --cpu=x86-64-v3 --fma -o fused
prints '8 2 2 0x1p-60' qemu-x86_64 -cpu max ./fused
"$INGOT" retarget app --cpu=x86-64-v3 --fma --no-fma -o exact
prints '8 2 2 0x0p+0' qemu-x86_64 -cpu max ./exact
"$INGOT" retarget app --cpu=core2 -o old
prints '8 2 2 0x0p+0' qemu-x86_64 -cpu core2duo ./old

refused() {
    cp app before
    fails "$INGOT" retarget app "${@:2}"
    has "$1" cat errors
    cmp app before
}
refused 'the program is for x86-64, and libLLVM knows no such CPU as neoverse-v1' --cpu=neoverse-v1
refused 'bad feature avx2' --features=avx2
refused 'holds no device bitcode' --gpu-arch=sm_90
link_c -O2 -march=x86-64-v3 -flto=thin small.c kernel.c -Wl,--store-bitcode -o app
refused 'x86-64-v2 lacks .*avx2.*, which (main|kernel) was compiled to require' --cpu=x86-64-v2
refused 'lacks fma, which' --cpu=znver3 --features=-fma

# One file needs more than the rest, and nothing checks for it.
cc -O2 -mavx2 -flto=thin -c kernel.c
link_c -O2 -flto=thin small.c kernel.o -Wl,--store-bitcode -o app
refused 'lacks avx, avx2, .*which kernel was' --cpu=x86-64-v2
"$INGOT" retarget app --cpu=x86-64-v2 --trust-dispatch

files <<'END'
--- arm.c
int printf(const char *, ...);
_Atomic int counter;
int values[256];
int main(int n, char **v) {
    for (int i = 0; i < 200 * n; i++) values[i] = i * n;
    printf("%d\n", counter += values[100]);
}
END
link_c --target=aarch64-linux-gnu -O2 -flto=thin arm.c -Wl,--store-bitcode -o app
lacks 'z[0-9]+\.s' llvm-objdump-22 -d app
"$INGOT" retarget app --cpu=neoverse-v1 -o sve
has 'z[0-9]+\.s' llvm-objdump-22 -d sve
has 'ldaddal' llvm-objdump-22 -d --disassemble-symbols=main sve
prints 100 qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max ./sve
refused 'the program is for AArch64, and this machine is x86_64'
refused 'the program is for AArch64, and libLLVM knows no such CPU as znver3' --cpu=znver3
link_c --target=aarch64-linux-gnu -march=armv8.2-a+sve -O2 -flto=thin arm.c -Wl,--store-bitcode -o app
refused 'cortex-a53 lacks .*sve' --cpu=cortex-a53
