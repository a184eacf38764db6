# shellcheck shell=bash
# GNU ld, gold and mold link bitcode through our plugin, with clang's and gcc's command lines.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
echo 'int absent(void); int unused(void) { return absent(); }' >unused.c
cc -O2 -flto=thin -c main.c twice.c unused.c
cc -O2 -c offset.c
ingot ar rc libparts.a unused.o twice.o offset.o
plugin=$(ingot plugin-path)
mkdir temporary

for linker in bfd gold mold; do
    # Only Ingot's optimizer prints its changes.
    TMPDIR=temporary has '^inlined twice into main' \
        gcc -fuse-ld=$linker -Wl,-plugin,"$plugin",-plugin-opt=O2,-plugin-opt=lto-print-changes main.o libparts.a -o app
    optimized_across_files ./app
    prints '' ls -A temporary
    for mode in -pie -no-pie -static; do
        has '^inlined twice' ingot cc -O2 $mode -fuse-ld=$linker -Wl,--lto-print-changes main.o libparts.a -o app
        optimized_across_files ./app
        lacks 'Linker: ingot' readelf -p .comment app
    done
done
has mold readelf -p .comment app

# The output depends on neither the threads nor the temporary folder.
ingot cc -fuse-ld=bfd main.o libparts.a -Wl,-plugin-opt=threads=1,--no-lto-cache -o one
ingot cc -fuse-ld=bfd main.o libparts.a -Wl,-plugin-opt=threads=3,--no-lto-cache -o three
cmp one three

# clang's own level arrives as a plugin option.
ingot cc -O0 -fuse-ld=bfd main.o libparts.a -o app
has twice llvm-nm-22 app

ingot cc -fuse-ld=bfd -r main.o twice.o -o partial.o
has 'T twice' llvm-nm-22 partial.o
gcc partial.o offset.o -o app
prints 42 ./app
