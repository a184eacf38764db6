# shellcheck shell=bash
# Helpers for the cases of the archiver, the plugin and the front ends. Nothing is written outside the case's folder.

export XDG_DATA_HOME=$PWD/.data INGOT_CC=clang-22
unset CC CXX AR RANLIB RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_TARGET_DIR MAKEFLAGS

ingot() { "$INGOT" "$@"; }

# Puts ingot-cc and the other names on PATH.
set_up() {
    ingot setup "$PWD/.prefix" >/dev/null
    PATH=$PWD/.prefix/bin:$PATH
}

# linked_by_ingot FILE
linked_by_ingot() { has 'Linker: ingot' readelf -p .comment "$1"; }

# is_bitcode FILE
is_bitcode() { prints BC head -c2 "$1"; }

# Writes a program of three C files, of which only LTO can remove `twice`. It prints 42.
small_program() {
    files <<'END'
--- main.c
#include <stdio.h>
int twice(int), offset(void);
int main(int count, char **words) { printf("%d\n", twice(count + 19) + offset()); }
--- twice.c
int twice(int x) { return 2 * x; }
--- offset.c
int offset(void) { return 2; }
END
}

# optimized_across_files PROGRAM: it is the small program, and LTO has removed `twice`.
optimized_across_files() {
    prints 42 "$1"
    has ' main$' llvm-nm-22 "$1"
    lacks twice llvm-nm-22 "$1"
}

# Writes objects with every kind of symbol, as bitcode, ELF and Mach-O.
varied_objects() {
    files <<'END'
--- kinds.c
int common, zeroed = 0, data = 1;
const int constant = 2;
static int local_data = 3, local_zeroed;
__thread int per_thread = 4;
extern int missing(void), weak_missing(void) __attribute__((weak));
__attribute__((weak)) int weak_data = 5;
__attribute__((visibility("hidden"))) int *hidden(int n) { return n ? &local_data : &local_zeroed; }
static int local_code(void) { return missing() + weak_missing(); }
__attribute__((weak)) const char *weak_code(void) { return local_code() ? "text" : ""; }
asm(".text\n.globl from_assembly\nfrom_assembly: .long used_by_assembly\nlocal_label:\n"
    ".macro make name\n.globl \\name\n\\name:\n.endm\nmake from_macro\n");
#ifdef __ELF__
extern int *other_name(int) __attribute__((alias("hidden")));
extern int other_data __attribute__((alias("data")));
static void *choose(void) { return hidden; }
int *chosen(int) __attribute__((ifunc("choose")));
#endif
--- classes.cpp
struct Shape { virtual ~Shape() {} virtual int sides() const { static int count; return ++count; } };
template <class T> T same(T x) { return x; }
namespace space { int sides(int n) { return Shape().sides() + same(n); } }
END
    cc -fcommon -flto -c kinds.c -o bitcode.o
    cxx -flto=thin -c classes.cpp -o a-name-longer-than-fifteen.o
    cc -fcommon -g -c kinds.c -o elf.o
    cxx -c classes.cpp -o classes.o
    cc -fcommon --target=arm64-apple-macos13 -c kinds.c -o macho.o
    cc -fcommon --target=arm64-apple-macos13 -flto -c kinds.c -o darwin-bitcode.o
}
