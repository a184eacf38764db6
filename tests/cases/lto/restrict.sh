# shellcheck shell=bash
# restrict parameters become alias scopes, which hold within one inlined call and not between two.
files <<'EOF'
--- main.c
#include <stdio.h>
int move(int *restrict to, int *restrict from), leak(int *restrict cell);
__attribute__((noinline)) int both_ways(int *a, int *b) { return move(a, b) + move(b, a) * 100 + leak(a) * 10000; }
int cells[2] = {1, 2}, *volatile first = cells, *volatile second = cells + 1;
int main(void) { printf("%d", both_ways(first, second)); }
--- library.c
#define INLINE __attribute__((always_inline))
INLINE int move(int *restrict to, int *restrict from) { *to = *from + 1; return *from; }
int *volatile leaked;
INLINE int leak(int *restrict cell) { *cell = 5; leaked = cell; *leaked = 7; return *cell; }
EOF
optimized 70302 main.c library.c
has "noalias.scope.decl" ir both_ways
has "store .*!alias.scope .*!noalias" ir both_ways
