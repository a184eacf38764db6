# shellcheck shell=bash
# Calls that code generation invents find their definitions, be those native or bitcode.
cat >main.c <<'EOF'
#include <stdio.h>
volatile unsigned __int128 big = 84, small = 2;
int calls;
int main(void) { int quotient = big / small; printf("%d %d", quotient, *(volatile int *)&calls); }
EOF
cat >divide.c <<'EOF'
extern int calls;
unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { calls++; return (unsigned)a / (unsigned)b; }
EOF
cc -O2 -flto -c main.c
link_c -static main.o -o app
prints "42 0" ./app
for form in -flto -fno-lto; do
    cc -O2 $form -c divide.c
    llvm-ar-22 rc libdivide.a divide.o
    link_c -static main.o libdivide.a -o app
    prints "42 1" ./app
done

# Here only a native member that is loaded late needs the bitcode.
echo 'int helper(void); int __udivti3(void) { return helper(); }' >divide.c
echo 'int helper(void) { return 0; }' >helper.c
cc -c divide.c
cc -flto -c helper.c
llvm-ar-22 rc liblate.a divide.o helper.o
link_c -static main.o liblate.a -o app
has ' helper$' llvm-nm-22 app
link_c -static main.o liblate.a -Wl,-u,helper -o app
