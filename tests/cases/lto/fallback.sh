# shellcheck shell=bash
# A module that Ingot cannot model is compiled by itself after one warning, or is an error if that is forbidden.
files <<'EOF'
--- odd.ll
target triple = "x86_64-pc-linux-gnu"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
$_Z6sharedi = comdat any
; Its user here inlines it, but main.cpp needs it as well.
define linkonce_odr i32 @_Z6sharedi(i32 %x) comdat {
  %result = add i32 %x, 1
  ret i32 %result
}
; A function's own value wrapped as a metadata operand, as debug intrinsics had before there were debug records.
define i32 @odd(i32 %x) {
  call i1 @llvm.type.test(ptr null, metadata i32 %x)
  %next = call i32 @_Z6sharedi(i32 %x)
  %result = call i32 @only_for_odd(i32 %next)
  ret i32 %result
}
define i32 @also_odd(i32 %x) {
  call i1 @llvm.type.test(ptr null, metadata i32 %x)
  ret i32 %x
}
declare i32 @only_for_odd(i32)
--- main.cpp
#include <stdio.h>
__attribute__((noinline)) inline int shared(int x) { return x + 1; }
extern "C" { int odd(int), also_odd(int); int only_for_odd(int x) { return x * 10; } }
int main(int count, char **) { printf("%d %d %d", odd(count), also_odd(count), shared(count)); }
EOF
llvm-as-22 odd.ll -o odd.o
cxx -O2 -flto -c main.cpp
for inputs in "odd.o main.o" "main.o odd.o"; do
    read -r first second <<<"$inputs"
    link_cxx "$first" "$second" -Wl,--lto-fallback -o app 2>warnings
    prints "20 1 2" ./app
    prints 1 grep -c "warning: odd.o: .*function-local metadata" warnings
done
fails link_cxx main.o odd.o -o app
grep -q "odd.o: .*function-local metadata" errors
grep -Fq -- --no-lto-fallback errors
