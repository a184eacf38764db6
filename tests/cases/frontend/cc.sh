# shellcheck shell=bash
# ingot cc writes bitcode, links with Ingot, and is clang in all else.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
ingot cc -O2 -Werror -c main.c twice.c offset.c
is_bitcode twice.o
ingot cc -O2 -Werror main.o twice.o offset.o -o app
optimized_across_files ./app
linked_by_ingot app
ingot cc -O2 -fuse-ld=lld -o direct -- main.c twice.c offset.c
linked_by_ingot direct
optimized_across_files ./direct
[ ! -e .data ]

echo '-S twice.c' >words
ingot cc -Werror @words
has '^twice:' cat twice.s
ingot cc -Werror -c twice.s
has ELF head -c4 twice.o
ingot cc -fno-lto -c offset.c
has ELF head -c4 offset.o
prints "$(cc -E twice.c)" ingot cc -Werror -E twice.c
prints "$(cc --version)" ingot cc --version
ingot cc -O2 main.c twice.c offset.c -Xlinker -S -o app
linked_by_ingot app
ingot cc -O2 --ld-path=ld.lld-22 main.c twice.c offset.c -o app
has 'Linker: .*LLD' readelf -p .comment app
ingot cc -O2 -fuse-ld=lld main.c twice.c offset.c -o app
linked_by_ingot app
fails ingot cc main.c twice.c offset.c -o
has "argument to '-o' is missing" cat errors
echo 'int broken = ;' >broken.c
fails ingot cc -c broken.c
has 'expected expression' cat errors
fails ingot cc --target=x86_64-pc-windows-msvc main.o
has 'only ELF and Mach-O' cat errors

ingot cc --target=aarch64-linux-gnu -O2 -nostdlib -shared twice.c -o arm.so
linked_by_ingot arm.so
ingot cc --target=arm64-apple-macos13 -O2 -nostdlib -dynamiclib twice.c -o twice.dylib
has 'T _twice' ingot nm twice.dylib

printf '#include <iostream>\nint main() { std::cout << 7; }' >main.cpp
ingot c++ -O1 main.cpp -o app
prints 7 ./app
linked_by_ingot app

# The search: INGOT_CC, then the newest under any name, unless that is Ingot again.
INGOT_CC=clang-19 has 'version 19' ingot cc --version
INGOT_CC=absent fails ingot cc -c main.c
has 'INGOT_CC names absent' cat errors
unset INGOT_CC
mkdir bin
found() { env PATH="$PWD/bin" "$INGOT" cc --version; }
fails found
has 'cannot find clang' cat errors
ln -s "$(command -v clang-14)" "$(command -v clang-19)" bin
ln -s "$INGOT" bin/clang
has 'version 19' found
ln -sf "$(command -v clang-14)" bin/clang
has 'version 19' found
ln -sf "$(command -v clang-22)" bin/clang
has 'version 22' found
