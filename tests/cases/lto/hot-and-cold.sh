# shellcheck shell=bash
# A callee is inlined into a loop but not into a failure path, and what only failures reach is placed apart.
cat >library.c <<'END'
#include <stdio.h>
unsigned mix(unsigned x) {
    x ^= x >> 16; x *= 0x7feb352du; x ^= x >> 15; x *= 0x846ca68bu; x ^= x >> 13;
    x *= 0x2c1b3c6du; x ^= x >> 12; x *= 0x297a2d39u; x ^= x >> 11; x *= 0x1b873593u;
    x ^= x >> 14; x *= 0x5bd1e995u; x ^= x >> 17; x *= 0x27d4eb2fu;
    return x ^ x >> 15;
}
__attribute__((noinline)) void explain(unsigned code) { fprintf(stderr, "failed: %u\n", code); }
END
cat >main.c <<'END'
#include <stdio.h>
#include <stdlib.h>
unsigned mix(unsigned);
void explain(unsigned);
__attribute__((noinline)) void check(unsigned x) {
    if (x == 1) { explain(mix(x + rand())); abort(); }
}
__attribute__((noinline)) unsigned busy(unsigned n) {
    unsigned sum = 0;
    for (unsigned i = 0; i < n; i++) { sum = mix(sum + i); check(sum); }
    return sum;
}
int main(int argc, char **argv) { printf("%u\n", busy(argc * 1000)); }
END
cc -O2 library.c main.c -o reference
link_c -O2 -flto=thin library.c main.c -Wl,--lto-print-changes -o app >changes
prints "$(./reference)" ./app
has 'inlined mix into busy' cat changes
lacks 'inlined mix into check' cat changes

# The library comes first on the command line, but nothing of it is warm any more.
llvm-nm-22 --numeric-sort --just-symbol-name app | grep -Ex 'mix|explain|busy|main' | xargs >order
prints 'busy main mix explain' cat order
