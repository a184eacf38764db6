# shellcheck shell=bash
# Options that shape the output: kept relocations, compressed debug sections, order, fixed addresses and more.
cat >main.c <<'EOF'
#include <stdio.h>
#define APART __attribute__((noinline))
volatile int seed;
APART int first(void) { return seed + 1; }
APART static int second(void) { return seed + 2; }
APART int third(void) { return seed + 3; }
int main(void) { printf("sum %d", first() + second() + third()); }
EOF
for form in -fno-lto -flto; do
    cc -O2 -g -ffunction-sections $form -c main.c
    printf '# hot\r\nthird\r\nsecond\r\nfirst\r\n' >order
    link_c main.o -Wl,--symbol-ordering-file=order,--emit-relocs,--fatal-warnings -o app
    prints "sum 6" ./app
    llvm-nm-22 -nj app | grep -Ex 'first|second|third' | paste -s | grep -qx $'third\tsecond\tfirst'
    has "R_X86_64_PLT32.*printf" llvm-objdump-22 -dr --disassemble-symbols=main app
    has "\.rela\.eh_frame" llvm-readelf-22 -S app
    readelf --all app >/dev/null 2>warnings
    [ ! -s warnings ]
done
echo nowhere >order
link_c main.o -Wl,--symbol-ordering-file=order -o app 2>warnings
grep -q "cannot order nowhere" warnings

# Several shards, which must join into one stream.
printf '.section .debug_big\n.rept 300000\n.quad \\+\n.endr\n' >big.s
cc -c big.s
link_c main.o big.o -o plain
llvm-objcopy-22 --dump-section=.debug_big=expected plain /dev/null
for format in zlib zstd; do
    link_c main.o big.o -Wl,--compress-debug-sections=$format -o app
    prints "sum 6" ./app
    [ "$(stat -c %s app)" -lt $(($(stat -c %s plain) * 2 / 3)) ]
    llvm-dwarfdump-22 --verify --quiet app
    llvm-objcopy-22 --decompress-debug-sections app unpacked
    llvm-objcopy-22 --dump-section=.debug_big=actual unpacked /dev/null
    cmp expected actual
done
link_c main.o big.o -Wl,--compress-debug-sections=zstd:19 -o app 2>warnings
grep -q "zstd's level 19 is not supported" warnings

cc -O2 -fPIC -c main.c
for flags in -Ttext=0x800000 --section-start=.data=900000 -Ttext-segment=0x400000 --no-rosegment -z,separate-loadable-segments; do
    for kind in -no-pie -static; do
        link_c $kind main.o -Wl,$flags -o app
        prints "sum 6" ./app
    done
done
link_c -no-pie main.o -Wl,-Ttext=0x800000,-Tdata=0xa00000 -o app
has " \.text +PROGBITS +0+800000 " llvm-readelf-22 -S app
has " \.data +PROGBITS +0+a00000 " llvm-readelf-22 -S app
echo 'int third(void); int _start(void) { return third(); }' >caller.c
cc -c caller.c
"$INGOT" caller.o --just-symbols=app -o caller
has "^0+800[0-9a-f]{3} A third" llvm-nm-22 caller

echo first >kept
link_c main.o -Wl,--retain-symbols-file=kept -Xlinker '--package-metadata={"name":"a%2Cb"}' -o app
prints first llvm-nm-22 -j app
has '\{"name":"a,b"\}' readelf -n app
llvm-ar-22 rc libmain.a main.o
"$INGOT" -shared --undefined-glob='thi*' libmain.a -F real.so -f extra.so -o filter.so
has " T third" llvm-nm-22 -D filter.so
has "FILTER.*real.so" llvm-readelf-22 -d filter.so
