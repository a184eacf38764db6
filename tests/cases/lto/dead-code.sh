# shellcheck shell=bash
# Dead functions and their data are absent, and their bodies are never decoded.
files <<'EOF'
--- main.c
int alive(void);
int main(void) { return alive(); }
--- library.c
#include <stdio.h>
int table[1000] = {1, 2, 3};
int missing(void);
int pong(int);
int ping(int n) { puts("dead text"); return n ? pong(n - 1) + table[n]++ : missing(); }
int pong(int n) { return ping(n / 2) * 3; }
__attribute__((used)) static int marked(void) { return 1; }
int alive(void) { return puts("alive") < 0; }
--- unreadable.ll
target triple = "x86_64-pc-linux-gnu"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
; Decoding this body would be an error under --no-lto-fallback.
define i1 @unreadable(i32 %x) {
  %result = call i1 @llvm.type.test(ptr null, metadata i32 %x)
  ret i1 %result
}
EOF
cc -O2 -flto -c main.c library.c
llvm-as-22 unreadable.ll -o unreadable.o
link_c main.o library.o unreadable.o -Wl,--no-gc-sections -o app
prints alive ./app
lacks "ping|pong|table|missing|unreadable" llvm-nm-22 app
lacks "dead text" strings app
has marked llvm-nm-22 app
fails link_c main.o library.o unreadable.o -Wl,--export-dynamic-symbol=unreadable -o app
grep -Fq "function-local metadata" errors
