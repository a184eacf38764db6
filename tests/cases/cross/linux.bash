# shellcheck shell=bash
# Programs for Linux on another processor. A case sets `target` to clang's flags, and defines `emulate`.
cc() { clang-22 "${target[@]:?}" "$@"; }
cxx() { clang++-22 "${target[@]:?}" "$@"; }

# C++ with exceptions, threads and an absent weak function runs in every kind of output, with and without LTO.
executable_kinds() {
    files <<'EOF'
--- library.cpp
thread_local int calls = 40;
int limit = 2;
struct Guard { ~Guard() { limit++; } };
__attribute__((noinline)) static void raise(int calls) { throw calls; }
void check() { Guard guard; if (++calls > limit) raise(calls); }
--- main.cpp
#include <pthread.h>
#include <stdio.h>
#include <string.h>
extern int limit;
void check();
__attribute__((weak)) void absent();
static char greeting[8];
static struct Early { Early() { memcpy(greeting, "hello", 4 + limit); } } early;
int main() {
    pthread_t thread;
    pthread_create(&thread, 0, [](void *) -> void * { try { check(); } catch (int) {} return 0; }, 0);
    pthread_join(thread, 0);
    if (absent) absent();
    try { check(); } catch (int calls) { fprintf(stdout, "%s %d %d %.1f\n", greeting, calls, limit, calls / 2.0); }
}
EOF
    local expected="hello 41 4 20.5" form flags
    for form in -fno-lto -flto=thin; do
        cxx -O2 -g -fPIC $form -c library.cpp main.cpp
        for flags in -pie -no-pie -static -Wl,-z,now,--gc-sections,--icf=all,-z,pack-relative-relocs,--hash-style=both \
            -Wl,--no-relax,--emit-relocs,--compress-debug-sections=zlib,--gdb-index; do
            cxx --ld-path="$INGOT" $flags main.o library.o -o app
            prints "$expected" emulate ./app
        done
        llvm-dwarfdump-22 --verify --quiet app
        "$INGOT" -r main.o library.o -o both.o
        cxx -fuse-ld=lld both.o -o app
        prints "$expected" emulate ./app
        link_cxx -shared library.o -o library.so
        cxx -O2 -fno-pic $form -c main.cpp
        link_cxx -no-pie main.o ./library.so -o app
        prints "$expected" emulate ./app
        llvm-readelf-22 --all app >/dev/null 2>warnings
        [ ! -s warnings ]
    done
    survives_damage library.so damaged.so -shared damaged.so -o damaged
    cxx -O1 -g -fPIC -c library.cpp
    survives_damage library.o damaged.o -shared damaged.o -o damaged
}

# Every TLS model reaches the same variables.
thread_local_storage() {
    files <<'EOF'
--- library.c
__thread int theirs = 1;
static __thread int a = 10, b __attribute__((aligned(64)));
extern __thread int ours;
int bump(void) { return ++theirs + ++a + ++b + ++ours; }
--- main.c
#include <pthread.h>
#include <stdio.h>
extern __thread int theirs;
__thread int ours = 100;
static __thread volatile char far[70000], wide __attribute__((aligned(256)));
int bump(void);
static void *run(void *unused) {
    int sum = bump();
    volatile char *volatile address = &wide;
    printf("%d %d %d %d %d;", sum, theirs, ours, far[69999]++ + wide++, (int)((long)address % 256));
    return unused;
}
int main(void) { pthread_t t; run(0); pthread_create(&t, 0, run, 0); pthread_join(t, 0); }
EOF
    local expected="115 2 101 0 0;115 2 101 0 0;" flags kind
    for flags in -fno-lto -ftls-model=initial-exec -flto; do
        cc -O1 -fPIC $flags -c library.c main.c
        cc --ld-path="$INGOT" -shared library.o -o library.so
        cc --ld-path="$INGOT" main.o ./library.so -o app
        prints "$expected" emulate ./app
        for kind in -pie -static; do
            cc --ld-path="$INGOT" $kind main.o library.o -o app
            prints "$expected" emulate ./app
        done
    done
    link_c -O1 -fno-pic -no-pie main.c library.c -o app
    prints "$expected" emulate ./app
}
