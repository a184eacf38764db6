# shellcheck shell=bash
# -fvirtual-function-elimination keeps the slots that code may load without saying so.
files <<'END'
--- shape.h
#include <stdio.h>
struct Shape { virtual int sides(); virtual int corners(); };
Shape *make();
--- shape.cpp
#include "shape.h"
int Shape::sides() { return 3; }
int Shape::corners() { return 4; }
Shape *make() { static Shape it, *volatile hidden = &it; return hidden; }
--- checked.cpp
#include <stdio.h>
struct __attribute__((visibility("hidden"))) Other { virtual int used(); virtual int unused(); };
int Other::used() { return 1; }
int Other::unused() { return puts("never called"); }
Other other, *volatile pointer = &other;
int result = pointer->used();
--- callback.c
int getpid(void), (*volatile callback)(void) = getpid;
__attribute__((constructor)) static void start(void) { callback(); }
--- plain.cpp
#include "shape.h"
int main() { printf("%d", make()->sides()); }
--- member.cpp
#include "shape.h"
int (Shape::*volatile member)() = &Shape::corners;
int main() { printf("%d", (make()->*member)()); }
--- stream.cpp
#include <ostream>
#include <stdio.h>
struct Buffer : std::streambuf { int overflow(int c) override { return putchar(c); } };
int main() { Buffer buffer; std::ostream(&buffer) << "text"; }
END
flags=(-O2 -flto -fno-rtti -fwhole-program-vtables -fvirtual-function-elimination)
cxx "${flags[@]}" -c checked.cpp

# A caller that was compiled without the flag.
cxx -O2 -flto -fvisibility=hidden -c plain.cpp
link_cxx "${flags[@]}" -fvisibility=hidden plain.o shape.cpp checked.o -o app
prints 3 ./app

# Calls on a class that is not hidden are never checked: here through a member pointer, and from the C++ library.
# Indirect calls in C keep nothing alive.
cc -O2 -flto -c callback.c
link_cxx "${flags[@]}" member.cpp shape.cpp checked.o callback.o -Wl,--lto-whole-program-visibility -o app
prints 4 ./app
lacks 'never called' strings app
link_cxx "${flags[@]}" stream.cpp checked.o -Wl,--lto-whole-program-visibility -o app
prints text ./app
