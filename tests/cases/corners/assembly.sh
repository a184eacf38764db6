# shellcheck shell=bash
# Symbols that only assembly defines or uses resolve, and one file's syntax, section and macros stay its own.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- a.c
#include <stdio.h>
int in_module(void), via_inline(void), other(void), weak_in_asm(void);
int only_from_asm(void) { return 1; }
int cell = 2;
asm(".macro value; movl $30, %eax; .endm\n.text\n.globl mine\nmine: value\nret\nlabel: ret\n"
    ".weak weak_in_asm\nweak_in_asm: xorl %eax, %eax\nret\n.section .mine,\"a\"\n.intel_syntax noprefix");
int mine(void);
int main(void) { printf("%d %d %d %d %d", in_module(), via_inline(), mine(), other(), weak_in_asm()); }
--- b.c
asm(".macro value; movl $4, %eax; .endm\n.globl in_module\nin_module: jmp only_from_asm\n"
    ".globl other\nother: value\nlabel: ret");
int via_inline(void) { int x; asm("movl cell(%%rip), %0" : "=r"(x)); return x; }
int weak_in_asm(void) { return 5; }
EOF
check() { prints "1 2 30 4 5" ./app; }
mixed check a.c b.c -Wl,--gc-sections
