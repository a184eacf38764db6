# shellcheck shell=bash
# What Mach-O's assemblers and conventions ask of LTO holds when definitions land in different partitions.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- main.c
#include <stdio.h>
int answer(void), through_table(int);
int main(int count, char **arguments) { printf("%d %d\n", answer(), through_table(count)); }
--- helper.c
int helper(int x) { return x + 1; }
--- asks.c
int helper(int);
int answer(void) { return helper(40); }
--- table.ll
@table = internal constant [2 x i32] [
  i32 trunc (i64 sub (i64 ptrtoint (ptr @first to i64), i64 ptrtoint (ptr @table to i64)) to i32),
  i32 trunc (i64 sub (i64 ptrtoint (ptr @second to i64), i64 ptrtoint (ptr @table to i64)) to i32)]
define i32 @through_table(i32 %index) {
  %offset = shl i32 %index, 2
  %function = call ptr @llvm.load.relative.i32(ptr @table, i32 %offset)
  %result = call i32 %function()
  ret i32 %result
}
@"\01L_sink" = internal global i32 0
END
# Each of these is too large to share a partition.
for function in first:1 second:2; do
    echo "define internal i32 @${function%:*}() {"
    for _ in {1..7000}; do printf '%s\n' 'store volatile i32 0, ptr @"\01L_sink"'; done
    echo "ret i32 ${function#*:} }"
done >>table.ll
for each in arm64:13 x86_64:13; do
    target "$each"
    mac_cc -O1 -flto -c main.c
    mac_cc -O1 -flto -c asks.c -Xclang --linker-option=-lhelper
    mac_cc -w -flto -c table.ll
    mac_cc -O1 -c helper.c
    llvm-ar-22 rc libhelper.a helper.o
    mac_link main.o asks.o table.o -L. -o app
    prints "41 2" mac_run app
    lacks _answer llvm-nm-22 app
done
