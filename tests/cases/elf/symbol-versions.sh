# shellcheck shell=bash
# Version scripts and .symver define versions, and programs bind to the default one or the one they name.
cat >library.cpp <<'EOF'
extern "C" int old_get() { return 1; }
extern "C" int new_get() { return 2; }
__asm__(".symver old_get, get@V1\n.symver new_get, get@@V2");
extern "C" int api_extra() { return 3; }
namespace space { int open(int n) { return n; } int closed() { return 0; } }
EOF
cat >script <<'EOF'
V1 { global: api_*; local: *; }; # the first release
V2 { extern "C++" { "space::open(int)"; }; } V1;
EOF
link_cxx -fPIC -shared -Wl,--version-script=script library.cpp -o library.so
prints $'_ZN5space4openEi@@V2\napi_extra@@V1\nget@@V2\nget@V1' llvm-nm-22 -D --defined-only -j library.so

cat >main.c <<'EOF'
#include <stdio.h>
int get(void), earlier(void);
__asm__(".symver earlier, get@V1");
int main(void) { printf("%d %d", get(), earlier()); }
EOF
link_c main.c ./library.so -o app
prints "2 1" ./app
has '__libc_start_main@GLIBC_2\.[0-9]+' llvm-nm-22 -D app

fails link_cxx -fPIC -shared library.cpp -o library.so
grep -q "get@V1 has a version that is not defined" errors
echo '{ global: typo; };' >script
fails link_c -fPIC -shared -Wl,--version-script=script main.c -o other.so
grep -q "names typo, which is not defined" errors
