# shellcheck shell=bash
# gdb shows frames and arguments inlined across files, and a class that another partition describes.
files <<'EOF'
--- point.h
struct Point { int x, y; int area() const; };
int outer(Point *point, int depth), apart(Point *point);
--- main.cpp
#include "point.h"
Point origin{3, 4};
int main() { return outer(&origin, 41) + origin.area() - 57; }
--- outer.cpp
#include "point.h"
__attribute__((always_inline)) int outer(Point *point, int depth) { return apart(point) + depth; }
__attribute__((always_inline)) int Point::area() const { return x * y; }
--- apart.cpp
#include "point.h"
// Assembly gives this file a partition of its own.
asm(".globl _Z5apartP5Point");
Point *volatile last;
__attribute__((noinline)) int apart(Point *point) { last = point; return point->y; }
EOF
optimized "" -g main.cpp outer.cpp apart.cpp
changed "inlined outer.* into main"
llvm-dwarfdump-22 --verify --quiet app
llvm-dwarfdump-22 --name=Point app >points
[ "$(grep -c DW_AT_declaration points)" -lt "$(grep -c DW_TAG_structure_type points)" ]
has DW_AT_declaration cat points
gdb -nx -batch -ex 'break apart' -ex run -ex backtrace -ex 'print *point' -ex 'print origin' ./app >session
has '^#1 .*outer \(point=.*depth=41\) at .*outer.cpp:2' cat session
has '^#2 .*main \(.* at .*main.cpp:3' cat session
has '^.1 = \{x = 3, y = 4\}' cat session
has '^.2 = \{x = 3, y = 4\}' cat session
