# shellcheck shell=bash
# A thin archive names its members from its own folder, whatever folder it is made or changed from.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
mkdir -p out/deep parts
ln -s out/deep link
cc -O2 -flto -c main.c twice.c
cc -O2 -flto -c offset.c -o parts/offset.o
ingot ar rcT link/inner.a parts/offset.o
(cd out && ingot ar --thin rc outer.a ../twice.o deep/inner.a)
ingot ar r out/outer.a ./twice.o
prints $'out/../twice.o\nout/../parts/offset.o' llvm-ar-22 t out/outer.a
prints "$(llvm-ar-22 t out/outer.a)" ingot ar t out/outer.a
cc -O2 -flto -fuse-ld=bfd main.o out/outer.a -o app
optimized_across_files ./app

ingot ar qcL whole.a out/outer.a
prints $'twice.o\noffset.o' ar t whole.a
fails ingot ar rT whole.a main.o
has 'not a thin archive' cat errors
fails ingot ar x out/outer.a

rm twice.o
fails ingot ranlib out/outer.a
has 'member of the thin archive out/outer.a' cat errors
ingot ar d out/outer.a twice.o
prints out/../parts/offset.o ingot ar t out/outer.a
