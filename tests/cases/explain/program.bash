# shellcheck shell=bash
# A program whose calls go from bitcode to native code and back: main, relay, native, leaf, puts.
files <<'END'
--- main.c
int relay(int), twin_a(int), twin_b(int);
int main(int n, char **v) { return relay(n) + twin_a(n) - twin_b(n); }
--- relay.c
int native(int);
int relay(int n) { return native(n) + 1; }
int forgotten(void) { return 3; }
__attribute__((noinline)) int twin_a(int n) { return n * n * 77 + n / 3; }
__attribute__((noinline)) int twin_b(int n) { return n * n * 77 + n / 3; }
--- native.c
int leaf(int);
__attribute__((noinline)) static int detour(int n) { return leaf(n) * 3; }
int neighbour(int n) { return n; }
int native(int n) { return n > 5 ? detour(n) + 7 : leaf(n) - 1; }
--- leaf.c
#include <stdio.h>
int leaf(int n) { puts("leaf"); return n - 1; }
--- unused.c
int unused(void) { return 0; }
END
cc -O2 -g -flto=thin -c main.c relay.c leaf.c
cc -O2 -c native.c unused.c
llvm-ar-22 rc libparts.a leaf.o native.o unused.o
