# shellcheck shell=bash
# Every TLS model reaches the same variables, and an executable's descriptors and GOT loads are relaxed.
# shellcheck source=tests/cases/aarch64/cross.bash
source "$TESTS/cases/aarch64/cross.bash"
files <<'EOF'
--- library.c
__thread int theirs = 1;
static __thread int a = 10, b __attribute__((aligned(64)));
extern __thread int ours;
int bump(void) { return ++theirs + ++a + ++b + ++ours; }
--- main.c
#include <pthread.h>
#include <stdio.h>
extern __thread int theirs;
__thread int ours = 100;
static __thread volatile char far[70000], wide __attribute__((aligned(256)));
int bump(void), *traditional(void);
static void *run(void *unused) {
    int sum = bump();
    volatile char *volatile address = &wide;
    printf("%d %d %d %d %d;", sum, *traditional(), ours, far[69999]++ + wide++, (int)((long)address % 256));
    return unused;
}
int main(void) { pthread_t t; run(0); pthread_create(&t, 0, run, 0); pthread_join(t, 0); }
--- traditional.s
// What GCC's -mtls-dialect=trad emits.
.globl traditional
traditional:
    .reloc ., R_AARCH64_TLSGD_ADR_PAGE21, theirs
    .inst 0x90000000
    .reloc ., R_AARCH64_TLSGD_ADD_LO12_NC, theirs
    add x0, x0, 0
    b __tls_get_addr
EOF
expected="115 2 101 0 0;115 2 101 0 0;"
for flags in "" -ftls-model=initial-exec -flto "-mllvm -aarch64-elf-ldtls-generation"; do
    # shellcheck disable=SC2086
    cc -O1 -fPIC $flags -c library.c main.c
    link_c -shared library.o -o library.so
    link_c main.o traditional.s ./library.so -o app
    prints "$expected" arm ./app
    lacks TLSDESC llvm-readelf-22 -r app
    for kind in -pie -static; do
        link_c $kind main.o library.o traditional.s -o app
        prints "$expected" arm ./app
        lacks _TLS llvm-readelf-22 -r app
    done
done
for size in 32 48; do
    link_c -O1 -fPIE -mtls-size=$size main.c library.c traditional.s -o app
    prints "$expected" arm ./app
done
