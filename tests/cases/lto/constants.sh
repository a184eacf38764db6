# shellcheck shell=bash
# Constants cross files through arguments, results and never-written globals, and decide branches.
files <<'EOF'
--- main.c
#include <stdio.h>
extern int verbose, counter;
int scale(int x, int mode), version(void), either(int mode);
int main(int count, char **words) {
    if (verbose) puts("dead by global");
    if (version() != 7) puts("dead by result");
    counter += count;
    printf("%d %d %d", scale(count, 3) + scale(counter, 3), either(1) + either(2), counter);
}
--- library.c
#include <stdio.h>
#define APART __attribute__((noinline))
int verbose, counter = 4;
APART int version(void) { fflush(stdout); return 7; }
APART static int inner(int x, int mode) { if (mode != 3) puts("dead by argument"); return x * mode; }
APART int scale(int x, int mode) { return inner(x, mode) + 1; }
APART int either(int mode) { if (mode > 2) puts("dead by range"); if ((mode & 5) == 5) puts("alive"); return mode; }
EOF
optimized "20 3 5" main.c library.c
changed "found verbose constant"
unchanged "found counter .*"
lacks "dead by" strings app
has "alive" strings app
