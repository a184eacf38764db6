# shellcheck shell=bash
# Loads from the GOT become direct where they can, and PLT entries work with branch tracking.
echo 'int value = 7; int get(void) { return value; }' >value.c
cat >main.c <<'EOF'
#include <stdio.h>
extern int value, absent __attribute__((weak)); int get(void);
__attribute__((noinline)) int tail(void) { return get(); }
int main(void) { printf("%d", value + get() + tail()); puts(&absent ? "?" : "!"); }
EOF
cc -O2 -fPIC -fno-plt -c main.c value.c
link_c main.o value.o -o app
prints '21!' ./app
has 'leaq.*<value>' llvm-objdump-22 --disassemble-symbols=main app
has 'jmp.*<get>' llvm-objdump-22 --disassemble-symbols=tail app
link_c -Wl,--no-relax main.o value.o -o app
prints '21!' ./app
lacks '<value>' llvm-objdump-22 --disassemble-symbols=main app

link_c -Wl,-z,force-ibt main.c value.c -o app
prints '21!' ./app
has endbr64 llvm-objdump-22 -d -j .plt app
