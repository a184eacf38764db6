# shellcheck shell=bash
# What CPython's configure does for --with-lto and --enable-optimizations, and how scripts find the compiler's tools.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
set_up

# It learns the order of a double's words by searching an object for its bytes.
python3 -c 'import struct; print("double d = %r;" % struct.unpack(">d", b"noonsees"))' >conftest.c
ingot cc -c -g -O2 conftest.c
grep -q seesnoon conftest.o
# The build's own files are bitcode, and so is a probe that asks for that or cannot do without.
for flag in -flto=thin -fwhole-program-vtables '-fsanitize=cfi -fvisibility=hidden -fno-sanitize-ignorelist'; do
    # shellcheck disable=SC2086
    ingot cc -c $flag conftest.c
    is_bitcode conftest.o
done
cp conftest.c double.c
ingot cc -c double.c -o conftest.o
is_bitcode conftest.o

# Other probes ask whether the assembler knows an instruction.
echo 'void f(void) { __asm__("no_such_instruction"); }' >conftest.c
fails ingot cc -c conftest.c

# For a compiler with clang in its name, it takes llvm-ar and llvm-profdata from PATH, where they may be of any release.
with_tools() { PATH="$(ingot tools-path):$PATH" "$@"; }
build() {
    ingot-clang -O2 -flto "$1" -c main.c twice.c offset.c
    with_tools llvm-ar rcs libparts.a twice.o offset.o
    ingot-clang -flto -g "$1" main.o libparts.a -o app
}
build -fprofile-instr-generate
LLVM_PROFILE_FILE=code.profclangr ./app
with_tools llvm-profdata merge -output=code.profclangd code.profclangr
build -fprofile-instr-use=code.profclangd
optimized_across_files ./app
linked_by_ingot app

for version in 14 22; do
    INGOT_CC=clang-$version has "LLVM version $version" with_tools llvm-cov --version
done
INGOT_CC=clang-19 has 'LLVM version 19' ingot-clang-scan-deps --version
printf '#!/bin/sh\necho 99.0.0\n' >bare-clang
chmod +x bare-clang
fails env INGOT_CC=./bare-clang PATH="$(ingot tools-path)" llvm-profdata
has 'llvm-99 on Debian' cat errors

# Other scripts ask the compiler.
has 'T twice' "$(ingot cc -print-prog-name=nm)" libparts.a
[ "$(ingot cc --print-prog-name llvm-ar)" -ef "$INGOT" ]
prints "$(cc -print-prog-name=objcopy)" ingot cc -print-prog-name=objcopy
