# shellcheck shell=bash
# An installation holds all the names and the plugin, needs no home folder, and can be moved.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
mkdir -p first/bin
cp "$INGOT" first/bin/ingot
first/bin/ingot setup
first/bin/ingot setup
mv first 'moved here'
PATH="$PWD/moved here/bin:$PATH"
unset -f ingot
prints "$(pwd -P)/moved here/lib/ingot/libingot-plugin.so" ingot plugin-path
ingot-cc -O2 -c main.c twice.c offset.c
ingot-ar rcS libparts.a twice.o offset.o
ingot-ranlib libparts.a
has 'T twice' ingot-nm libparts.a
ingot-c++ -O2 -fuse-ld=gold main.o libparts.a -o app
optimized_across_files ./app
has 'compatible with GNU linkers' ld.ingot --version
ingot-cc --target=arm64-apple-macos13 -c twice.c
ld64.ingot -dylib -arch arm64 -platform_version macos 13.0 13.0 twice.o -o twice.dylib
has 'T _twice' llvm-nm-22 twice.dylib
[ ! -e .data ]

mkdir -p other/bin
echo mine >other/bin/ingot-cc
fails ingot setup other
prints mine cat other/bin/ingot-cc
