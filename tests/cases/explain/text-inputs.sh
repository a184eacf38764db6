# shellcheck shell=bash
# The linker takes IR as text, and optimizes it with the rest.
cp "$TESTS/cases/toolbox/sources/tutorial.ll" .
link_c -Wl,tutorial.ll -o app
prints 'sum 80' ./app

printf '\xEF\xBB\xBF; no triple\r\ndefine i32 @twice(i32 %%x) {\r\n\t%%y = add i32 %%x, %%x\r\n\tret i32 %%y\r\n}\r\n' >twice.o
echo 'int twice(int); int main(int n, char **v) { return twice(n) - 2; }' >main.c
link_c -O2 -flto main.c twice.o -Wl,--lto-print-changes -o app >changes
./app
changed 'inlined twice into main'

clang-14 -O1 -g -S -emit-llvm "$TESTS/cases/toolbox/sources/old.c" -o old.ll
link_c -Wl,old.ll -o app
prints '55 b' ./app

echo 'defne void @f()' >bad.ll
fails "$INGOT" bad.ll
has 'bad.ll:1:1: expected a definition' cat errors
