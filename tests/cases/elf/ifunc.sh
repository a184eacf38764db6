# shellcheck shell=bash
# An ifunc is resolved in every kind of output, and has one address however it is taken.
cat >pick.c <<'EOF'
static int fast(void) { return 42; }
static void *resolve(void) { return fast; }
int pick(void) __attribute__((ifunc("resolve")));
void *seen_inside(void) { return pick; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int pick(void); void *seen_inside(void);
int (*volatile stored)(void) = pick;
int main(void) { printf("%d %d %d %d", pick(), stored(), stored == pick, seen_inside() == (void *)pick); }
EOF
cc -fPIC -c pick.c main.c
for kind in -pie -no-pie -static -static-pie -Wl,-z,now; do
    link_c $kind main.o pick.o -o app
    prints "42 42 1 1" ./app
done
for binding in -Bno-symbolic -Bsymbolic; do
    link_c -shared -Wl,$binding pick.o -o pick.so
    link_c main.o ./pick.so -o app
    prints "42 42 1 1" ./app
done
