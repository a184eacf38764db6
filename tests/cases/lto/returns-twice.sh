# shellcheck shell=bash
# What the body of a returns_twice function returns is not all that its callers see.
files <<'EOF'
--- main.c
#include <stdio.h>
__attribute__((returns_twice)) int mark(void);
_Noreturn void rewind_to_mark(void);
int main(void) { if (mark()) printf("again"); else rewind_to_mark(); }
--- context.c
void *saved[2];
__attribute__((returns_twice, noinline)) int mark(void) {
    saved[0] = __builtin_return_address(0), saved[1] = __builtin_dwarf_cfa();
    return 0;
}
_Noreturn void rewind_to_mark(void) {
    asm volatile("movq %1, %%rsp; movl $1, %%eax; jmp *%0" :: "c"(saved[0]), "d"(saved[1]));
    __builtin_unreachable();
}
EOF
# A caller that trusted the body would loop for ever.
ulimit -t 10
optimized again main.c context.c
