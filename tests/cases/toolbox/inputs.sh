# shellcheck shell=bash
# The tools read text, bitcode of old and new, objects with bitcode and standard input, and name outputs as LLVM does.
echo 'int twice(int x) { return 2 * x; }' >lib.c
cc -O1 -flto -c lib.c -o lib.bc
cc -O1 -flto -ffat-lto-objects -c lib.c -o fat.o
cc -O1 -fembed-bitcode -c lib.c -o embedded.o
clang-14 -O1 -flto -c lib.c -o old.o
"$INGOT" dis lib.bc
for input in lib.bc lib.ll fat.o embedded.o old.o; do
    has 'define .*i32 @twice' "$INGOT" dis "$input" -o -
    has 'define .*i32 @twice' "$INGOT" opt -S <"$input"
done
cp lib.ll copy.ll
"$INGOT" as copy.ll
has 'shl nsw i32' llvm-dis-22 copy.bc -o -
"$INGOT" as <copy.ll | "$INGOT" dis | cmp - lib.ll

cc -c lib.c -o native.o
fails "$INGOT" dis native.o
has 'without bitcode' cat errors
head -c 600 lib.bc >short.bc
fails "$INGOT" dis short.bc
[ ! -e short.ll ]
fails "$INGOT" as missing.ll
has 'cannot read missing.ll' cat errors
