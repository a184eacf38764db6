# shellcheck shell=bash
# An alias shares the address of its target, and keeps its own file's definition when that name is overridden.
files <<'EOF'
--- main.c
#include <stdio.h>
int target(void), second_name(void), fallback(void), handler(void);
extern int cell, same_cell, weak_cell, first_cell;
int (*volatile pointers[])(void) = {target, second_name};
int main(void) {
    cell = 5;
    printf("%d %d %d ", second_name(), pointers[0] == pointers[1], *(volatile int *)&same_cell);
    printf("%d %d %d %d", fallback(), handler(), weak_cell, first_cell);
}
--- aliases.c
int target(void) { return 1; }
int second_name(void) __attribute__((alias("target")));
int cell;
extern int same_cell __attribute__((alias("cell")));
__attribute__((weak)) int fallback(void) { return 2; }
int handler(void) __attribute__((alias("fallback")));
__attribute__((weak)) int weak_cell = 3;
extern int first_cell __attribute__((alias("weak_cell")));
--- overrides.c
int fallback(void) { return 20; }
int weak_cell = 30;
EOF
optimized "1 1 5 20 2 30 3" main.c aliases.c overrides.c
lacks "@(target|second_name)\(" ir main
cc -c overrides.c
optimized "1 1 5 20 2 30 3" -g main.c aliases.c overrides.o
