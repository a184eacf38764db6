# shellcheck shell=bash
# A loop is vectorized once the accessors that it calls in another file are inlined.
cat >table.c <<'END'
struct table { int *cells; long size; };
int cell(const struct table *t, long i) { return t->cells[i]; }
long size(const struct table *t) { return t->size; }
END
cat >main.c <<'END'
#include <stdio.h>
struct table { int *cells; long size; };
int cell(const struct table *, long);
long size(const struct table *);
__attribute__((noinline)) int sum(const struct table *t) {
    int total = 0;
    for (long i = 0; i < size(t); i++) total += cell(t, i);
    return total;
}
int main(int argc, char **argv) {
    static int cells[1000];
    for (int i = 0; i < 1000; i++) cells[i] = i;
    printf("%d\n", sum(&(struct table){cells, 998 + argc}));
}
END
for flavour in thin full; do
    link_c -O2 -flto=$flavour table.c main.c -o app
    prints 498501 ./app
    has paddd llvm-objdump-22 --disassemble-symbols=sum app
done
