# shellcheck shell=bash
# Bitcode of clang 14, 19 and 22 and of rustc becomes one program, and keeps its debug information.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
files <<'END'
--- main.c
#include <stdio.h>
struct pair { int a, b; };
int from_14(volatile struct pair *), from_19(int), from_rust(int);
int main(int count, char **words) {
    volatile struct pair pair = {count, 2};
    printf("%d\n", from_rust(from_19(from_14(&pair))));
}
--- old.c
struct pair { int a, b; };
int from_14(volatile struct pair *pair) { return pair->a + pair->b; }
--- newer.cpp
extern "C" int from_19(int n) { volatile int factor = 7; return n * factor; }
--- rust.rs
#[unsafe(no_mangle)]
pub extern "C" fn from_rust(n: i32) -> i32 { n * std::hint::black_box(2) }
END
INGOT_CC=clang-14 ingot cc -O2 -g -c old.c
INGOT_CC=clang-19 ingot c++ -O2 -g -c newer.cpp
rustc -O -g -Clinker-plugin-lto --crate-type=lib --emit=obj rust.rs
ingot ar rc libparts.a old.o newer.o rust.o
ingot cc -O2 -g -c main.c
# Each clang can drive the link.
for version in 14 19 22; do
    INGOT_CC=clang-$version "$TESTS/checked-link" cc -O2 -g main.o libparts.a -o app
    prints 42 ./app
    lacks from_ llvm-nm-22 app
done
llvm-dwarfdump-22 --verify app
for producer in 'clang version 14' 'clang version 19' 'clang version 22' rustc; do
    has "DW_AT_producer.*$producer" llvm-dwarfdump-22 app
done
has 'from_14 .* at .*old.c:2' gdb -batch -ex 'break from_14' -ex run ./app
