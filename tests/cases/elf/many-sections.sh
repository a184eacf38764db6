# shellcheck shell=bash
# More sections than a 16-bit index can count work in inputs and in the output.
seq 66000 | awk '{ printf ".section s%d,\"a\"\n.globl v%d\nv%d: .long %d\n", $1, $1, $1, $1 }' >many.s
printf '#include <stdio.h>\nextern int v1, v66000;\nint main(void) { printf("%%d", v1 + v66000); }' >main.c
link_c main.c many.s -o app
prints 66001 ./app
has 's66000.* v66000$' llvm-objdump-22 -t app
