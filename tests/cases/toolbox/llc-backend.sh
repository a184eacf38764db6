# shellcheck shell=bash
# -backend=ingot compiles a module without libLLVM, and names the function that it cannot take.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- main.cpp
#include <stdio.h>
static int start = printf("start ");
inline __attribute__((noinline)) int half(int n) { if (n % 2) throw n; return n / 2; }
int main(int n, char **) {
    try { half(half(n + 5)); } catch (int odd) { printf("%d %d", odd, start); }
}
--- wide.cpp
int narrow(int n) { return n + 1; }
long double wide(long double x) { return x * x; }
END

check() {
    cxx -O1 -g -emit-llvm -c main.cpp wide.cpp
    for level in -O0 -O2; do
        INGOT_LLVM=absent/libLLVM.so "$INGOT" llc -backend=ingot -verify-machineinstrs $level main.bc
        cxx -fuse-ld=lld main.o -o app
        prints 'start 3 6' run ./app
        llvm-dwarfdump-22 --verify --quiet app
    done
    fails "$INGOT" llc -backend=ingot wide.bc
    has 'cannot compile wide\(long double\) in wide.bc, because of a type' cat errors
    [ ! -e wide.o ]
}
on_both_targets check

target=x86_64
# A partition that a link has saved for libLLVM suits both.
link_by llvm cxx -O2 main.cpp -Wl,--save-temps -o linked
for backend in llvm ingot; do
    for partition in linked.lto.*.bc; do "$INGOT" llc -backend=$backend -filetype=obj "$partition" -o "$partition.o"; done
    link_cxx linked.lto.*.bc.o -o app
    prints 'start 3 6' ./app
done

echo 'define i32 @same(i32 %n) { ret i32 %n }' >same.ll
"$INGOT" llc -backend=ingot -march=aarch64 same.ll
has 'Machine: +AArch64' llvm-readelf-22 -h same.o
fails "$INGOT" llc -backend=ingot -march=riscv64 same.ll
has 'cannot compile same.ll, because of the target' cat errors
fails "$INGOT" llc -backend=ingot -filetype=asm same.ll
has 'writes no assembly' cat errors
