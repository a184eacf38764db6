# shellcheck shell=bash
# Every TLS model and dialect reaches the same variables, and an executable's accesses are relaxed.
cat >library.c <<'EOF'
__thread int theirs = 1;
static __thread int a = 10, b __attribute__((aligned(64)));
extern __thread int ours;
int bump(void) { return ++theirs + ++a + ++b + ++ours; }
EOF
cat >main.c <<'EOF'
#include <pthread.h>
#include <stdio.h>
extern __thread int theirs;
__thread int ours = 100;
static __thread volatile char c = 3, wide __attribute__((aligned(256)));
int bump(void);
static void *run(void *unused) {
    int sum = bump();
    volatile char *volatile address = &wide;
    printf("%d %d %d %d %d;", sum, theirs, ours, c + wide++, (int)((long)address % 256));
    return unused;
}
int main(void) { pthread_t t; run(0); pthread_create(&t, 0, run, 0); pthread_join(t, 0); }
EOF
expected="115 2 101 3 0;115 2 101 3 0;"
for flags in "" -fno-plt -mtls-dialect=gnu2 -ftls-model=initial-exec -mcmodel=large; do
    cc -O1 -fPIC $flags -c library.c main.c
    link_c -shared library.o -o library.so
    link_c main.o ./library.so -o app
    prints "$expected" ./app
    lacks "DTPMOD|TLSDESC|__tls_get_addr" llvm-readelf-22 -r app
    for kind in -pie -no-pie -static; do
        link_c $kind main.o library.o -o app
        prints "$expected" ./app
        lacks "TPOFF" llvm-readelf-22 -r app
    done
done
