# shellcheck shell=bash
# Two objects that come to share a stack slot lose the metadata that told them apart, such as that each keeps its vtable.
files <<'END'
--- shapes.h
struct Shape { virtual int sides() = 0; };
struct Line : Shape { int sides() override; };
struct Angle : Shape { Angle(); int sides() override; };
int sides_of(Shape *), both(int), cells[9] __attribute__((weak));
void use(void *) noexcept;
--- shapes.cpp
#include "shapes.h"
int Line::sides() { return 1; }
int Angle::sides() { return 2; }
int sides_of(Shape *shape) { return shape->sides(); }
--- opaque.cc
#include "shapes.h"
extern "C" int printf(const char *, ...);
Angle::Angle() {}
void use(void *) noexcept {}
int main(int n, char **) { printf("%d", both(n)); }
--- both.cpp
#include "shapes.h"
#define TEN(code) code code code code code code code code code code
int both(int count) {
    int x = 0;
    for (int i = 0; i < count; i++) x += cells[i]++;
    { Line line; use(&line); x = x * 10 + sides_of(&line); }
    { Angle angle; x = x * 10 + sides_of(&angle); }
    TEN(TEN(TEN({ char padding[3]; use(padding); })))
    return x;
}
END
cxx -c opaque.cc
optimized 12 -fstrict-vtable-pointers both.cpp shapes.cpp opaque.o
lacks '!tbaa|!invariant.group' ir _Z4bothi
