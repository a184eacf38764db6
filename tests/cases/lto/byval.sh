# shellcheck shell=bash
# An inlined callee changes its own copy of a struct passed by value, made anew for each call.
files <<'EOF'
--- big.h
struct big { _Alignas(32) long cells[8]; };
long bump(struct big copy, int at), peek(struct big copy, struct big *original);
void observe(struct big *);
--- main.c
#include <stdio.h>
#include "big.h"
struct big shared = {{1, 2, 3}};
int main(int count, char **words) {
    long sum = 0;
    for (int i = 0; i < count + 2; i++) sum += bump(shared, count);
    long before = peek(shared, &shared);
    printf("%ld %ld %ld %ld", sum, shared.cells[1], before, shared.cells[0]);
}
--- library.c
#include "big.h"
#define INLINE __attribute__((always_inline))
INLINE long bump(struct big copy, int at) { copy.cells[at] += 10; observe(&copy); return copy.cells[1]; }
INLINE long peek(struct big copy, struct big *original) { original->cells[0] = 9; return copy.cells[0]; }
--- observe.c
void observe(void *copy) { if ((long)copy % 32) __builtin_trap(); }
EOF
cc -c observe.c
optimized "36 2 1 9" main.c library.c observe.o
changed "inlined bump into main"
changed "inlined peek into main"
