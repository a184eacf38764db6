# shellcheck shell=bash
# Parameters and results that nothing needs are removed, except where the address is taken.
files <<'EOF'
--- main.c
#include <stdio.h>
int report(int unused, int value, double relayed), callback(int unused, int value);
// Only this declaration says which parameter is the size.
__attribute__((alloc_size(2))) char *take(int unused, long size);
int (*volatile pointer)(int, int) = callback;
int main(int count, char **words) {
    report(count * 5, count, count / 3.0);
    printf(" %d %d", pointer(count, count + 1), take(count, count) != take(count + 1, count + 1));
}
--- library.c
#include <stdio.h>
#define APART __attribute__((noinline))
APART int show(double ignored, int value) { return printf("%d", value); }
APART int report(int unused, int value, double relayed) { return show(relayed, value); }
APART int callback(int unused, int value) { return value; }
static char arena[64], *next = arena;
APART char *take(int unused, long size) { return next += size; }
EOF
optimized "1 2 1" main.c library.c
has "define .*void @report\(i32[^,]*\)" ir
has "define .*void @show\(i32[^,]*\)" ir
changed "trimmed the signature of take"
unchanged "trimmed the signature of callback"

# A debugger must not call such a function as its source declares it.
optimized "1 2 1" -g main.c library.c
has DW_CC_nocall llvm-dwarfdump-22 --name=report app
lacks DW_CC_nocall llvm-dwarfdump-22 --name=callback app
