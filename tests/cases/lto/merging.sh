# shellcheck shell=bash
# Identical functions and constants are merged, but those whose addresses are compared stay distinct.
cat >body.h <<'EOF'
#define WORK(name, callee) __attribute__((noinline)) unsigned name(unsigned n) { \
    if (n < 2) return n + 5; \
    unsigned sum = callee(n / 2) * 31; \
    for (unsigned i = 0; i < n; i++) sum = (sum ^ i) * 33 + (sum >> 3) + n / (i + 1) - sum % (n + i); \
    return sum; }
EOF
for side in left right; do
    cat >$side.c <<EOF
#include "body.h"
WORK(${side}_called, ${side}_called)
const int ${side}_read[] = {3, 1, 4, 1, 5}, ${side}_compared[] = {2, 7, 1, 8};
#define unsigned unsigned long
WORK(${side}_pointed, ${side}_called)
EOF
done
cat >main.c <<'EOF'
#include <stdio.h>
unsigned left_called(unsigned), right_called(unsigned);
unsigned long left_pointed(unsigned long), right_pointed(unsigned long);
extern const int left_read[], right_read[], left_compared[], right_compared[];
unsigned long (*volatile functions[])(unsigned long) = {left_pointed, right_pointed};
const int *volatile tables[] = {left_compared, right_compared};
int main(int count, char **words) {
    printf("%d %d ", left_called(count + 8) == right_called(count + 8), left_read[count] + right_read[count + 1]);
    printf("%d %d %d", functions[0](9) == functions[1](9), functions[0] == functions[1], tables[0] == tables[1]);
}
EOF
optimized "1 5 1 0 0" main.c left.c right.c
changed "merged right_called into left_called"
changed "merged right_read into left_read"
changed "merged right_pointed into left_pointed"
unchanged "merged .*_compared .*"
