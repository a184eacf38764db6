# shellcheck shell=bash
# Relocated constants are read-only once the program runs, and packed relocations give the same values.
cat >main.c <<'EOF'
#include <stdio.h>
int cells[200];
#define TEN(n) cells + n, cells + n + 1, cells + n + 2, 0, cells + n + 4, 0, 0, cells + n + 7, cells + n + 8, cells + n + 9
int *const table[] = {TEN(0), TEN(10), TEN(20), TEN(30), TEN(40), TEN(50), TEN(60), TEN(70), [199] = cells + 199};
struct __attribute__((packed)) { char tag; int *pointer; } odd = {1, cells};
int main(int count, char **words) {
    int *const *volatile view = table, right = odd.pointer == cells;
    if (count > 1) *(int **)view = 0;
    for (int i = 0; i < 200; i++) right += view[i] == cells + i;
    printf("%d", right);
}
EOF
cc -c main.c
link_c main.o -o app
prints 58 ./app
if (ulimit -c 0 && ./app write); then false; fi
link_c -Wl,-z,norelro main.o -o app
prints 57 ./app write

for kind in -pie -static-pie; do
    link_c $kind -Wl,--pack-dyn-relocs=relr main.o -o app
    prints 58 ./app
    prints 1 grep -c R_X86_64_RELATIVE <(llvm-readelf-22 -r app)
done
