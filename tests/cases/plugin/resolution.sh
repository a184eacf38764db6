# shellcheck shell=bash
# What native code, shared libraries and the linker's options need survives LTO, in each linker.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
files <<'END'
--- main.c
#include <stdio.h>
extern const int __start_table[], __stop_table[];
int shared_count(void), from_native(void), overridden(void), wrapped(void), assigned(void), absent(void) __attribute__((weak));
int tentative[64];
extern __thread int per_thread;
int for_library(void) { return 1; }
int for_native(void) { return 2; }
int preempted(void) { return 3; }
int main(void) {
    tentative[63] = 1;
    printf("%d %d %d %d %d %d %d %d\n", shared_count(), from_native(), overridden(), wrapped(), assigned(),
           (int)(__stop_table - __start_table), absent ? 0 : per_thread, tentative[63]);
}
--- parts.c
__attribute__((section("table"))) const int first = 1, second = 2;
__thread int per_thread;
__attribute__((constructor)) static void start(void) { per_thread = 9; }
__attribute__((weak)) int overridden(void) { return 0; }
int wrapped(void) { return 5; }
int target(void) { return 7; }
int asked_for(void) { return 0; }
int dropped(void) { return 0; }
--- wrapper.c
int __real_wrapped(void);
int __wrap_wrapped(void) { return __real_wrapped() + 50; }
--- native.c
int tentative[1];
int for_native(void);
int from_native(void) { return for_native(); }
int overridden(void) { return 4; }
--- library.c
int for_library(void);
int preempted(void) { return 0; }
int internal(void) { return 100; }
int shared_count(void) { return for_library() + 10 * preempted() + internal(); }
--- exports
{ global: shared_count; preempted; local: *; };
--- shape.h
#include <stdexcept>
inline int &counter() { static int count; return count; }
struct Shape { virtual int sides() { return ++counter(); } virtual ~Shape() {} };
int thrower(), native_user();
--- main.cpp
#include "shape.h"
#include <cstdio>
int main() {
    try { Shape().sides(), native_user(), thrower(); } catch (std::exception &e) { printf("%s %d\n", e.what(), counter()); }
}
--- thrower.cpp
#include "shape.h"
int thrower() { (new Shape)->sides(); throw std::runtime_error("thrown"); }
--- user.cpp
#include "shape.h"
int native_user() { return (new Shape)->sides(); }
END
ingot cc -O2 -fcommon -fPIC -fsemantic-interposition -c main.c parts.c wrapper.c library.c
cc -O2 -fcommon -c native.c
ingot c++ -O2 -c main.cpp -o main++.o
ingot c++ -O2 -c thrower.cpp
cxx -O2 -c user.cpp

for linker in bfd gold mold; do
    flags=(-O2 "-fuse-ld=$linker")
    "$TESTS/checked-link" cc "${flags[@]}" -shared library.o -Wl,--version-script=exports -o libshared.so
    lacks internal llvm-nm-22 libshared.so
    "$TESTS/checked-link" cc "${flags[@]}" main.o parts.o wrapper.o native.o ./libshared.so -o app \
        -Wl,--wrap=wrapped,--defsym,assigned=target,-u,asked_for
    prints '131 2 4 55 7 2 9 1' ./app
    has asked_for llvm-nm-22 app
    lacks dropped llvm-nm-22 app
    # mold keeps the first tentative definition, with or without LTO.
    if [ $linker != mold ]; then has '0100 B tentative' llvm-nm-22 -S app; fi

    "$TESTS/checked-link" c++ "${flags[@]}" main++.o user.o thrower.o -o app
    prints 'thrown 3' ./app
    "$TESTS/checked-link" c++ "${flags[@]}" user.o thrower.o main++.o -o app
    prints 'thrown 3' ./app
done
