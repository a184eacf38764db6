# shellcheck shell=bash
# Attributes and intrinsics are checked by the tools and by --lto-verify-each, but never as a link loads its inputs.
files <<'END'
--- unfit.ll
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @main(i32 nonnull %count) {
  ret i32 0
}
--- variable.ll
define i32 @leading(i32 %x, i1 %flag) {
  %zeros = call i32 @llvm.ctlz.i32(i32 %x, i1 %flag)
  ret i32 %zeros
}
END
fails "$INGOT" as variable.ll
has 'variable.ll:2:3: argument 2 must be a plain number, in a call of llvm.ctlz.i32' cat errors
fails "$INGOT" as unfit.ll
has 'nonnull. does not fit the type, on parameter 1' cat errors

# LLVM's reader drops such an attribute from bitcode.
llvm-as-22 -disable-verify unfit.ll -o unfit.o
lacks nonnull "$INGOT" dis unfit.o -o -
clang-22 --ld-path="$INGOT" -Wl,--no-lto-cache unfit.o -flto -o app
./app
fails clang-22 --ld-path="$INGOT" -Wl,--no-lto-cache,--lto-verify-each unfit.o -flto -o app
has 'invalid IR in main: .nonnull. does not fit the type' cat errors
