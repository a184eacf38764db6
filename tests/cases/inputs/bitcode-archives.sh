# shellcheck shell=bash
# Bitcode and native members call each other, in archives whose index knows nothing of the bitcode.
printf '#include <stdio.h>\nint first(int);\nint main(int one, char **words) { printf("%%d", first(one)); }' >main.c
echo 'int second(int); int first(int n) { return second(n) + 1; }' >first.c
echo 'int third(int); int second(int n) { return third(n) + 10; }' >second.c
echo 'int third(int n) { return n * 100; }' >third.c
echo 'int missing(void); int spare(void) { return missing(); }' >spare.c
cc -O2 -c main.c second.c
cc -O2 -flto=thin -c first.c spare.c
cc -O2 -flto -c third.c
members=(spare.o third.o second.o first.o)
llvm-ar-22 qcS unindexed.a "${members[@]}"
llvm-ar-22 qc --format=bsd bsd.a "${members[@]}"
llvm-ar-22 qc --thin thin.a "${members[@]}"
for archive in unindexed.a bsd.a thin.a; do
    link_c $archive main.o -o app
    prints 111 ./app
    lacks spare llvm-nm-22 app
done
