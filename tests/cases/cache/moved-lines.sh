# shellcheck shell=bash
# With -g, an edit that only moves lines gives libLLVM nothing to compile,
# and the debug info is as if everything had been compiled.
files <<'END'
--- shapes.h
struct Shape { virtual ~Shape(); virtual int area() const = 0; int sides = 4; };
namespace lib { int scale(int); Shape *square(int); extern int made; }
--- shapes.cpp
#include "shapes.h"
#include <vector>
using namespace lib;
int lib::made;
Shape::~Shape() {}
namespace { struct Square : Shape { std::vector<int> edges; int area() const override { return edges[0] * edges[1]; } }; }
Shape *lib::square(int side) {
    auto *shape = new Square;
again:
    shape->edges.push_back(side);
    if (++made % 4) goto again;
    return shape;
}
#line 70000
int lib::scale(int x) {
    int doubled = x * 2;
    return doubled + made;
}
--- main.cpp
#include "shapes.h"
int main(int n, char **) { return lib::scale(lib::square(n)->area()) != 6; }
END
llvm=-Wl,--lto-backend=llvm
# Any option for LLVM makes it compile the real lines; this one changes nothing else.
literal=-Wl,-mllvm,-enable-misched=true
# What a debugger sees: entries without their offsets, files with their checksums, and the rows of the line table.
describe() {
    llvm-dwarfdump-22 --debug-info --diff "$1" | grep -v 'Compile Unit:\|file format' | sed -E 's/0x[0-9a-f]+//g'
    llvm-dwarfdump-22 --debug-line "$1" | grep -E '^0x|name:|checksum:' | sed -E 's/ +(is_stmt|end_seq).*//' | uniq
}

for flags in -gdwarf-5 -gdwarf-4 '-g -gdwarf64'; do
    read -ra flags <<<"$flags"
    cxx -O2 -flto=thin "${flags[@]}" -c main.cpp shapes.cpp
    link_cxx main.o shapes.o $llvm -o app
    sed -i -e '2s/^/\n\n\n/' -e 's/#line 7000/#line 7010/' -e 's/^again:/\n&/' shapes.cpp
    cxx -O2 -flto=thin "${flags[@]}" -c shapes.cpp
    link_cxx main.o shapes.o $llvm -Wl,--time -o app 2>report
    has 'partitions reused with new line numbers' cat report
    lacks 'rebuilt|load libLLVM' cat report
    ./app

    link_cxx main.o shapes.o $llvm -Wl,--no-lto-cache -o cold
    cmp app cold
    link_cxx main.o shapes.o "$literal" -o literal
    describe app >ours
    describe literal >expected
    has 'DW_AT_call_line' cat ours
    diff ours expected
    llvm-dwarfdump-22 --verify --quiet app
done

# LLVM's messages name real lines.
printf '\n\nint main(int n, char **v) { volatile char big[9000]; return big[n] = 0; }\n' >big.c
link_c -O2 -g -flto -Wframe-larger-than=100 big.c -o app 2>warnings
has 'big.c:3:0.*stack frame size' cat warnings
