# shellcheck shell=bash
# Constructors run by priority across files, and old .ctors lists run in their own order among them.
cat >main.c <<'EOF'
#include <stdio.h>
__attribute__((constructor(300))) static void c(void) { putchar('c'); }
__attribute__((constructor)) static void d(void) { putchar('d'); }
__attribute__((constructor(101))) static void a(void) { putchar('a'); }
__attribute__((destructor(101))) static void z(void) { putchar('z'); }
static void first(void) { putchar('0'); }
__attribute__((used, section(".preinit_array"))) static void (*early)(void) = first;
int main(void) { putchar('-'); }
EOF
cat >old.c <<'EOF'
#include <stdio.h>
__attribute__((constructor(200))) static void b(void) { putchar('b'); }
__attribute__((constructor)) static void e(void) { putchar('e'); }
__attribute__((constructor)) static void f(void) { putchar('f'); }
__attribute__((destructor)) static void y(void) { putchar('y'); }
EOF
cc -c main.c
cc -fno-use-init-array -c old.c
has '\.ctors' llvm-readelf-22 -S old.o
for kind in -pie -static; do
    link_c $kind -Wl,--gc-sections main.o old.o -o app
    prints 0abcdef-yz ./app
done
