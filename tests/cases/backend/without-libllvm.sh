# shellcheck shell=bash
# A link whose functions all go to Ingot's back end loads no libLLVM, starts no worker, and is cached without one installed.
files <<'END'
--- shape.h
struct Shape { int width, height; virtual int area() const; };
extern Shape unit;
--- shape.cpp
#include "shape.h"
int Shape::area() const { return width * height; }
static Shape make(int side) { Shape shape; shape.width = shape.height = side; return shape; }
volatile int side = 2;
Shape unit = make(side);
--- unused.cpp
int unused = 7;
--- main.cpp
#include "shape.h"
int main() { try { throw unit.area(); } catch (int area) { return area != 4; } }
--- patched.cpp
__attribute__((patchable_function_entry(1), used)) void patched() {}
END
cxx -O2 -g -flto=thin -c ./*.cpp
absent=--llvm-library=absent/libLLVM.so.22.1

# traced ARGUMENT...: links, and leaves the output of --time in ./log, and the dynamic loader's in a file for each process.
traced() {
    rm -f loader.*
    LD_DEBUG=files LD_DEBUG_OUTPUT=loader cxx --ld-path="$INGOT" main.o shape.o unused.o -Wl,--time -o app "$@" 2>log
    # clang loads libLLVM too.
    grep -l 'transferring control: .*clang[^/]*$' loader.* | xargs rm
}
processes() { find . -name 'loader.*' | wc -l; }
alone() {
    traced "$@"
    ./app
    lacks libLLVM cat loader.*
    prints 1 processes
}

for level in O0 O1; do
    alone -Wl,--lto-$level
    cp app expected
    alone -Wl,--lto-$level,$absent
    cmp app expected
    alone -Wl,--lto-$level,$absent
    has 'the optimizer did not run' cat log
    alone -Wl,--lto-$level,$absent,--why-inline=nothing
    has 'partitions reused' cat log
    lacks 'partitions rebuilt' cat log
    cmp app expected
done

# What libLLVM has compiled is never taken from the cache for a link without it.
traced -Wl,--lto-O1 patched.o
has libLLVM cat loader.*
[ "$(processes)" -gt 1 ]
fails cxx --ld-path="$INGOT" main.o shape.o unused.o patched.o -Wl,--lto-O1,$absent -o app
has 'absent/libLLVM.so.22.1 cannot be loaded' cat errors
