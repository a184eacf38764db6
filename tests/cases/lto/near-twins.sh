# shellcheck shell=bash
# Functions that differ only in a constant, a flag or what their callees call are not merged.
files <<'EOF'
--- main.c
#include <stdio.h>
int outer_a(int), outer_b(int), less_a(int, int), less_b(int, int);
int main(int count, char **words) {
    printf("%d %d %d %d", outer_a(count), outer_b(count), less_a(-count, count), less_b(-count, count));
}
--- twins.c
#define APART __attribute__((noinline)) int
APART leaf_a(int x) { return x + 1; }
APART leaf_b(int x) { return x + 2; }
APART middle_a(int x) { return leaf_a(x) * 3; }
APART middle_b(int x) { return leaf_b(x) * 3; }
APART outer_a(int x) { return middle_a(x) * 5; }
APART outer_b(int x) { return middle_b(x) * 5; }
APART less_a(int x, int y) { return x < y; }
APART less_b(int x, int y) { return (unsigned)x < (unsigned)y; }
EOF
optimized "30 45 1 0" main.c twins.c
unchanged "merged .*"
