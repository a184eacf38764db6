# shellcheck shell=bash
# Module and inline assembly reach the statics and globals that they name, and no namesakes from other files.
files <<'EOF'
--- main.c
#include <stdio.h>
int from_module(void), from_inline(void), from_global(void), namesakes(void), through_macro(void);
typedef int function(void);
function *local_label(void);
extern function *const labels[];
int main(void) {
    printf("%d %d %d %d ", from_module(), from_inline(), from_global(), namesakes());
    printf("%d %d %d", through_macro(), local_label()(), labels[0]());
}
--- module.c
__attribute__((used)) static int helper(void) { return 1; }
asm(".text; .globl from_module; from_module: jmp helper\n"
    "not_global: movl $6, %eax; ret\n"
    ".macro five reg; movl $5, \\reg; .endm");
int through_macro(void) { int x; asm("five %0" : "=r"(x)); return x; }
__attribute__((visibility("hidden"))) int not_global(void);
int (*local_label(void))(void) { return not_global; }
int (*const labels[])(void) = {not_global};
--- inline.c
__attribute__((used)) static int cell = 2;
int from_inline(void) { int x; asm("movl cell(%%rip), %0" : "=r"(x)); return x; }
--- global.c
int from_global(void) { int x, y; asm("movl only_asm(%%rip), %0; movl outside(%%rip), %1" : "=r"(x), "=r"(y)); return x + y; }
--- namesakes.c
int only_asm = 1;
static volatile int cell = 10, outside = 20;
__attribute__((noinline)) static int helper(void) { return cell + outside; }
int namesakes(void) { return helper() + 10; }
--- outside.c
int outside = 2;
EOF
cc -c outside.c
optimized "1 2 3 40 5 6 6" main.c module.c inline.c global.c namesakes.c outside.o
