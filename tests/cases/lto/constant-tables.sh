# shellcheck shell=bash
# Calls through a constant table, a never-written pointer and a known object's vtable become direct.
files <<'EOF'
--- shape.h
struct Shape { virtual int sides(int); };
struct Square : Shape { Square(); int sides(int) override; };
struct Operations { int (*open)(int), (*close)(int); };
extern const Operations operations;
extern int (*hook)(int);
--- main.cpp
#include <stdio.h>
#include "shape.h"
int ask(Shape &shape, int x);
int main(int count, char **) {
    Square square;
    int sides = ask(square, count);
    printf("%d %d %d", operations.close(count), hook(count), sides);
}
--- library.cpp
#include "shape.h"
#define APART __attribute__((noinline))
APART static int open_it(int x) { return x + 10; }
APART static int close_it(int x) { return x + 20; }
APART static int hooked(int x) { return x + 30; }
const Operations operations = {open_it, close_it};
int (*hook)(int) = hooked;
__attribute__((always_inline)) Square::Square() {}
APART int Shape::sides(int x) { return x; }
APART int Square::sides(int x) { return x + 3; }
__attribute__((always_inline)) int ask(Shape &shape, int x) { return shape.sides(x); }
EOF
optimized "21 31 4" main.cpp library.cpp
lacks "call [^@]* %[0-9]+\(" ir main
has "call .*@_ZN6Square5sidesEi" ir main
lacks open_it llvm-nm-22 app
