# shellcheck shell=bash
# ifuncs and clones are chosen at run time, and code for a newer CPU is not inlined into code for an older one.
files <<'EOF'
--- main.c
#include <stdio.h>
int chosen(int), cloned(int), newer(int), older(int);
int (*volatile pointer)(int) = chosen;
__attribute__((target("avx2"), noinline)) int newer_caller(int x) { return older(x); }
int main(int count, char **words) {
    int has_it = __builtin_cpu_supports("avx2");
    printf("%d %d %d %d", chosen(count), pointer(count), cloned(count), has_it ? newer(count) + newer_caller(count) : 11);
}
--- library.c
static int implementation(int x) { return x + 1; }
static void *resolve(void) { return implementation; }
int chosen(int) __attribute__((ifunc("resolve")));
__attribute__((target_clones("avx2", "default"))) int cloned(int x) { return x + 2; }
__attribute__((target("avx2"))) int newer(int x) { return x + 4; }
int older(int x) { return x + 5; }
EOF
optimized "2 2 3 11" main.c library.c
changed "inlined older into newer_caller"
unchanged "inlined newer into main"
has "cloned.avx2" llvm-nm-22 app
