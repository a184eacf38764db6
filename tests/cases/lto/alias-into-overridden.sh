# shellcheck shell=bash
# An alias into the middle of a weak definition stays there when another file overrides the definition.
cat >weak.ll <<'END'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@pair = weak global [2 x i32] [i32 1, i32 2]
@second = alias i32, getelementptr (i8, ptr @pair, i64 4)
END
cat >main.c <<'END'
#include <stdio.h>
int pair[2] = {3, 4};
extern int second;
int main(void) { printf("%d %d\n", pair[1], second); }
END
llvm-as-22 weak.ll -o weak.o
cc -O2 main.c weak.ll -o reference
cc -O2 -flto --ld-path="$INGOT" main.c weak.o -o app 2>warnings
has 'warning: weak.o: .*an alias into the middle' cat warnings
prints "$(./reference)" ./app
