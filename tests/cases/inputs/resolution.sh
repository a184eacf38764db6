# shellcheck shell=bash
# Archives work in any order, the first to offer a name wins, and weak references load nothing.
cat >main.c <<'EOF'
#include <stdio.h>
int ping(int), which(void), optional(void) __attribute__((weak));
__attribute__((weak)) int overridden(void) { return 0; }
int main(void) { printf("%d %d %d %d", ping(3), which(), optional != 0, overridden()); }
EOF
echo 'int pong(int); int ping(int n) { return n ? pong(n - 1) : 0; }' >ping.c
echo 'int ping(int); int pong(int n) { return ping(n) + 1; } int overridden(void) { return 7; }' >pong.c
echo 'int which(void) { return 1; }' >one.c
echo 'int which(void) { return 2; }' >two.c
echo 'int optional(void) { return 0; }' >optional.c
cc -c ./*.c
llvm-ar-22 rc liba.a ping.o one.o optional.o
llvm-ar-22 rc libb.a pong.o two.o
for order in "main.o -la -lb" "-la -lb main.o" "-lb main.o -la" "main.o -lb -la"; do
    # shellcheck disable=SC2086
    link_c -L. $order -o app && cc --ld-path="$(command -v ld.lld-22)" -L. $order -o reference
    prints "$(./reference)" ./app
done
prints "3 2 0 7" ./app
