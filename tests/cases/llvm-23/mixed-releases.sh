# shellcheck shell=bash
# Bitcode of clang 14, 19, 22 and 23, of rustc and from text becomes one program, and keeps its debug info.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
files <<'END'
--- main.c
#include <stdio.h>
int from_14(int), from_19(int), from_22(int), from_rust(int), from_text(int);
int main(int count, char **words) { printf("%d\n", from_text(from_rust(from_22(from_19(from_14(count)))))); }
--- add.c
int NAME(int n) { static volatile int step = 5; return n + step; }
--- rust.rs
#[unsafe(no_mangle)]
pub extern "C" fn from_rust(n: i32) -> i32 { n * std::hint::black_box(2) }
--- text.ll
define i32 @from_text(i32 %n) {
  %sum = add i32 %n, 10
  ret i32 %sum
}
--- macro.c
asm(".macro make name\n.globl \\name\n\\name:\n.endm\nmake by_macro");
END
for version in 14 19 22; do "clang-$version" -O2 -g -flto=thin -DNAME="from_$version" -c add.c -o "$version.o"; done
rustc -O -g -Clinker-plugin-lto --crate-type=lib --emit=obj rust.rs
cc23 -O2 -g -flto=thin -c main.c macro.c
ingot ar rc libparts.a 14.o 19.o 22.o rust.o macro.o main.o
has '^main in main.o' ingot nm --print-armap libparts.a
has '^by_macro in macro.o' ingot nm --print-armap libparts.a

link_c23 libparts.a -Wl,text.ll -o app
prints 42 ./app
lacks ' [tT] from_' llvm-nm-22 app
llvm-dwarfdump-22 --verify --quiet app
for producer in 'clang version '{14,19,22,23} rustc; do has "DW_AT_producer.*$producer" llvm-dwarfdump-22 app; done
has '^[$]1 = 5$' gdb -nx -batch -ex 'break from_22' -ex run -ex 'print step' ./app

# The upgrades are cached.
cc23 --ld-path="$INGOT" libparts.a -Wl,text.ll -o first
cc23 --ld-path="$INGOT" libparts.a -Wl,text.ll,--lto-O3,--time -o second 2>report
has 'upgrades of old bitcode reused' cat report

# So it goes in the toolbox.
INGOT_LLVM=$LIBRARY_23 ingot merge main.o 14.o 19.o 22.o rust.o text.ll -o merged.bc
ingot opt -passes=inline merged.bc | INGOT_LLVM=$LIBRARY_23 ingot llc -filetype=obj -relocation-model=pic -o merged.o
cc merged.o -o merged
prints 42 ./merged

# A file of two modules is upgraded whole, and its classes are checked together with those of the other release.
files <<'END'
--- shape.h
struct Shape { virtual int sides() = 0; };
Shape *square();
--- square.cpp
#include "shape.h"
struct Square : Shape { int sides() override { return 4; } };
Shape *square() { static Square one; return &one; }
--- shapes.cpp
#include "shape.h"
struct Line : Shape { int sides() override { return 1; } } line;
struct Other { virtual int sides() { return 0; } } other;
Shape *(*volatile make)() = square;
int main(int count, char **) {
    Shape *volatile shape = count > 2 ? (Shape *)&other : count > 1 ? &line : make();
    return shape->sides() != (count > 1 ? 1 : 4);
}
END
checks=(-O2 -flto=thin -fvisibility=hidden -fno-rtti '-fsanitize=cfi-vcall,cfi-icall' -fno-sanitize-ignorelist)
cc "${checks[@]}" -c square.cpp
cc23 "${checks[@]}" -c shapes.cpp
link_c23 square.o shapes.o -o shapes
./shapes
./shapes line
if ./shapes wrong class; then false; fi
