# shellcheck shell=bash
# A call into another file is gone, and so is its callee; noinline and wrapped callees stay.
files <<'EOF'
--- main.c
#include <stdio.h>
int twice(int), kept(int);
int main(int count, char **words) { printf("%d %d", twice(count), kept(count)); }
--- library.c
int twice(int x) { return 2 * x; }
__attribute__((noinline)) int kept(int x) { return 3 * x; }
EOF
optimized "2 3" main.c library.c
changed "inlined twice into main"
lacks twice llvm-nm-22 app
has "call.*<kept" llvm-objdump-22 --disassemble-symbols=main app

echo 'int __real_twice(int); int __wrap_twice(int x) { return __real_twice(x) + 10; }' >wrapper.c
optimized "12 3" -Wl,--wrap=twice main.c library.c wrapper.c
unchanged "inlined twice into .*"
