# shellcheck shell=bash
# Identical functions that were compiled for debugging keep their own addresses, and so their own breakpoints.
files <<'END'
--- main.cpp
struct Left { int n; Left(int n) : n(n) {} virtual int get() { return n; } };
struct Right { int n; Right(int n) : n(n) {} virtual int get() { return n; } };
__attribute__((noinline)) static int first(volatile int *x) { return *x + 1; }
__attribute__((noinline)) static int second(volatile int *x) { return *x + 1; }
int main(int n, char **) { Left *volatile a = new Left(n); Right *volatile b = new Right(n); return first(&n) + second(&n) + a->get() + b->get() - 6; }
END
addresses() { llvm-nm-22 -C app | grep -E "$1" | cut -d' ' -f1 | sort -u | wc -l; }
for levels in O0:O0 O0:O2; do
    cxx "-${levels%:*}" -g -flto -c main.cpp
    link_cxx "-${levels#*:}" -flto main.o -o app
    ./app
    prints 2 addresses 'first|second'
    prints 2 addresses '::get'
done
link_cxx -O2 -flto main.cpp -o app
prints 1 addresses '::get'

# rustc has no attribute for this, but passes its level to the linker.
cat >main.rs <<'END'
fn first(x: usize) -> usize { x ^ 77 }
fn second(x: usize) -> usize { x ^ 77 }
fn main() { assert_eq!(first(std::env::args().count()), second(1)); }
END
rustc -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" main.rs -o app
./app
prints 2 addresses 'main::(first|second)'
