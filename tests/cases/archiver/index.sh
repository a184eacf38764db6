# shellcheck shell=bash
# GNU ld, which needs an index, finds bitcode of every version in our archives, and names from module assembly.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
files <<'END'
--- main.c
#include <stdio.h>
int old(void), newer(void), native(void), from_assembly(void);
int main(void) { printf("%d\n", old() + newer() + native() + from_assembly()); }
--- assembly.c
asm(".text\n.macro make name\n.globl \\name\n\\name: mov $8, %eax\nret\n.endm\nmake from_assembly\n");
END
echo 'int old(void) { return 1; }' | clang-14 -flto -xc -c - -o old.o
echo 'int newer(void) { return 2; }' | clang-19 -flto=thin -xc -c - -o newer.o
echo 'int native(void) { return 4; }' | gcc -xc -c - -o native.o
cc -flto -c assembly.c
ingot ar rcS libparts.a old.o newer.o native.o assembly.o
fails cc -flto -fuse-ld=bfd main.c libparts.a
has 'no index' cat errors
ingot ranlib libparts.a
cc -flto -fuse-ld=bfd main.c libparts.a
prints 15 ./a.out

gcc -flto -c main.c -o gcc.o
ingot ar rc gcc.a gcc.o 2>errors
has "gcc.a\(gcc.o\) holds GCC's IR" cat errors
