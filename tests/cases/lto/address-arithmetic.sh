# shellcheck shell=bash
# A global whose address is only part of another constant has still escaped.
files <<'EOF'
--- main.ll
target triple = "x86_64-pc-linux-gnu"
@base = global i8 0
@cell = global i32 1
define i32 @main() {
  call void @overwrite(ptr getelementptr (i8, ptr @base, i64 sub (i64 ptrtoint (ptr @cell to i64), i64 ptrtoint (ptr @base to i64))))
  %value = load i32, ptr @cell
  ret i32 %value
}
declare void @overwrite(ptr)
--- overwrite.c
void overwrite(int *cell) { *cell = 0; }
EOF
cc -c overwrite.c
cc -O0 -flto -Wno-override-module -c main.ll
link_c main.o overwrite.o -o app
./app
