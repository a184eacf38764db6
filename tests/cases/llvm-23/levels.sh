# shellcheck shell=bash
# libLLVM 23 compiles the bitcode of either release at every level, and shares no cached object with libLLVM 22.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
files <<'END'
--- main.c
#include <stdio.h>
int sum(const int *, int);
int main(int count, char **words) {
    int values[100];
    for (int i = 0; i < 100; i++) values[i] = i * count;
    int total = 0;
    for (int round = 0; round < 10 * count; round++) total += sum(values, 90 + round);
    printf("%d\n", total);
}
--- sum.c
int sum(const int *values, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += values[i];
    return total;
}
--- odd.ll
target triple = "x86_64-pc-linux-gnu"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
define void @odd(i32 %x) {
  call i1 @llvm.type.test(ptr null, metadata i32 %x)
  ret void
}
END
cc23 -O2 -flto=thin -c main.c sum.c
in_23 llvm-as-22 odd.ll -o odd.o
for level in 0 1 2 3 s; do
    link_c23 main.o sum.o -Wl,--lto-O$level -o app
    prints 44220 ./app
    # A module that Ingot cannot model gets LLVM's own pipeline.
    cc23 --ld-path="$INGOT" main.o sum.o odd.o -Wl,--lto-O$level,-u,odd -o app 2>warnings
    has 'warning: odd.o' cat warnings
    prints 44220 ./app
done

# With no other library, it serves the inputs of older releases.
cc -O2 -g -flto=thin -c main.c
for version in 22 14; do
    "clang-$version" -O2 -g -flto=thin -c sum.c
    cc --ld-path="$INGOT" main.o sum.o -o by-22
    INGOT_LLVM=$LIBRARY_23 cc --ld-path="$INGOT" main.o sum.o -o by-23
    INGOT_LLVM=$LIBRARY_23 link_c main.o sum.o -o checked
    cmp by-23 checked
    prints 44220 ./checked
    lacks sum llvm-nm-22 checked
    llvm-dwarfdump-22 --verify --quiet checked
done
