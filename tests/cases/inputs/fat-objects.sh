# shellcheck shell=bash
# An object with both machine code and bitcode gives its bitcode only under --fat-lto-objects.
printf '#include <stdio.h>\nint form(void);\nint main(void) { printf("%%d", form()); }' >main.c
echo 'int form(void) { return FORM; }' >form.c
# The two forms are made to differ, so that the program can tell which was linked.
cc -O2 -DFORM=1 -c form.c
cc -O2 -DFORM=2 -flto -c form.c -o form.bc
llvm-objcopy-22 --add-section=.llvm.lto=form.bc --set-section-flags=.llvm.lto=exclude form.o
cc -O2 -flto -ffat-lto-objects -c main.c
link_c main.o form.o -o app
prints 1 ./app
lacks '\.llvm\.lto' llvm-readelf-22 -S app
link_c main.o form.o -Wl,--fat-lto-objects -o app
prints 2 ./app
