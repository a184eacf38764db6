# shellcheck shell=bash
# The output claims a processor feature only if every input does.
echo 'void f(void) {}' >f.c
echo 'void g(void) {}' >g.c
cc -fcf-protection=full -c f.c
cc -fcf-protection=return -c g.c
"$INGOT" -shared f.o -o out.so
has "x86 feature: IBT, SHSTK" llvm-readelf-22 -n out.so
has GNU_PROPERTY llvm-readelf-22 -l out.so
"$INGOT" -shared f.o g.o -o out.so
has "x86 feature: SHSTK" llvm-readelf-22 -n out.so
cc -fcf-protection=none -c g.c
"$INGOT" -shared f.o g.o -o out.so
lacks "x86 feature" llvm-readelf-22 -n out.so
