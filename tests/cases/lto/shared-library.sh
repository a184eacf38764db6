# shellcheck shell=bash
# In a shared library, exported definitions can still be interposed; hidden ones are inlined and not exported.
files <<'EOF'
--- api.c
int replaceable(void), internal(void);
extern int setting;
int api(void) { return replaceable() * 100 + setting * 10 + internal(); }
--- parts.c
int setting = 1;
int replaceable(void) { return 1; }
static volatile int state = 3;
__attribute__((visibility("hidden"))) int internal(void) { return state; }
int unused_but_exported(void) { return state; }
--- main.c
#include <stdio.h>
int api(void), setting = 2;
int replaceable(void) { return 7; }
int main(void) { printf("%d", api()); }
EOF
link_c -O2 -flto -fPIC -shared api.c parts.c -Wl,--lto-print-changes -o libapi.so >changes
changed "inlined internal into api"
has unused_but_exported llvm-nm-22 -D libapi.so
lacks "internal|state|llvm" llvm-nm-22 -D libapi.so
optimized 723 main.c ./libapi.so
