# shellcheck shell=bash
# C++ with exceptions, threads, an ifunc and an absent weak function runs in every kind of output, with and without LTO.
# shellcheck source=tests/cases/aarch64/cross.bash
source "$TESTS/cases/aarch64/cross.bash"
files <<'EOF'
--- library.cpp
thread_local int calls = 40;
int limit = 2;
static int one() { return 1; }
extern "C" void *pick() { return (void *)one; }
int step() __attribute__((ifunc("pick")));
void check() { if ((calls += step()) > limit) throw calls; }
--- main.cpp
#include <pthread.h>
#include <stdio.h>
extern int limit;
void check();
__attribute__((weak)) void absent();
int main() {
    pthread_t thread;
    pthread_create(&thread, 0, [](void *) -> void * { try { check(); } catch (int) {} return 0; }, 0);
    pthread_join(thread, 0);
    if (absent) absent();
    try { check(); } catch (int calls) { fprintf(stdout, "%d %d\n", calls, limit); }
}
EOF
for form in -fno-lto -flto=thin; do
    cxx -O2 -g -fPIC $form -c library.cpp main.cpp
    for flags in -pie -no-pie -static -static-pie -Wl,-z,now,--gc-sections,--icf=all,-z,pack-relative-relocs \
        -Wl,--no-relax,--fix-cortex-a53-843419; do
        link_cxx $flags main.o library.o -o app
        prints "41 2" arm ./app
    done
    llvm-dwarfdump-22 --verify --quiet app
    "$INGOT" -r main.o library.o -o both.o
    cxx -fuse-ld=lld both.o -o app
    prints "41 2" arm ./app
    link_cxx -shared library.o -o library.so
    cxx -O2 -fno-pic $form -c main.cpp
    link_cxx -no-pie main.o ./library.so -o app
    prints "41 2" arm ./app
    llvm-readelf-22 --all app >/dev/null 2>warnings
    [ ! -s warnings ]
done

# Without -m the first input decides, and one for another processor is named.
"$INGOT" -shared library.o -o library.so
has AArch64 llvm-readelf-22 -h library.so
clang-22 -c library.cpp -o x86.o
fails "$INGOT" -shared library.o x86.o
grep -q "x86.o is for x86-64, but the link is for AArch64" errors
