# shellcheck shell=bash
# Versions from .symver and scripts are exported alike, and nothing that LTO renames reaches the dynamic table.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- a.c
int shared_helper(int);
__attribute__((noinline)) static int helper(int x) { return x + 1; }
int get_old(void) { return helper(0); }
int get(void) { return shared_helper(helper(1)); }
__asm__(".symver get_old, get@V1\n.symver get, get@@V2");
--- b.c
static volatile int helper;
int shared_helper(int x) { return x + helper; }
int api(void) { return helper++; }
--- script
V1 { global: api; get; local: *; };
V2 { global: get; } V1;
--- main.c
#include <stdio.h>
int get(void), earlier(void);
__asm__(".symver earlier, get@V1");
int main(void) { printf("%d %d", get(), earlier()); }
EOF
cc -c main.c
check() {
    prints $'api@@V1\nget@@V2\nget@V1' llvm-nm-22 -D --defined-only -j app
    link_c main.o ./app -o user
    prints "2 1" ./user
}
mixed check a.c b.c -fPIC -shared -Wl,--version-script=script

sed -i 's/^int get(void)/__attribute__((weak)) &/' a.c
mixed check a.c b.c -fPIC -shared -Wl,--version-script=script

# An executable exports what a library needs, and what it is told to, though no code of its own uses either.
files <<'EOF'
--- plugin.c
int callback(void);
int plugin(void) { return callback(); }
--- a.c
#include <dlfcn.h>
int plugin(void);
int main(void) { return plugin() + ((int (*)(void))dlsym(0, "listed"))() - 7 + !!dlsym(0, "unlisted"); }
--- b.c
int callback(void) { return 3; }
int listed(void) { return 4; }
int unlisted(void) { return 5; }
EOF
link_c -fPIC -shared plugin.c -o plugin.so
libraries=(./plugin.so)
mixed ./app a.c b.c -Wl,--export-dynamic-symbol=list*
