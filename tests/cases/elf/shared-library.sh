# shellcheck shell=bash
# A shared library exports what it should, lets programs preempt it unless told not to, and is found by its run path.
cat >library.c <<'EOF'
int number(void) { return 1; }
int variable = 10;
__attribute__((visibility("hidden"))) int secret(void) { return 0; }
__attribute__((visibility("protected"))) int firm(void) { return 100; }
int callback(void);
int total(void) { return number() + variable + secret() + firm() + callback(); }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int variable = 20, total(void);
int number(void) { return 2; }
int firm(void) { return 200; }
int callback(void) { return 1000; }
int unrelated(void) { return 0; }
int main(void) { printf("%d", total()); }
EOF
cc -fPIC -c library.c main.c
library() { link_c -shared -Wl,-soname,libsum.so.1 "$@" library.o -o lib/libsum.so.1; }
mkdir lib
library
ln -s libsum.so.1 lib/libsum.so
link_c main.o -Llib -lsum -Wl,-rpath,"\$ORIGIN/lib" -Wl,--gc-sections -o app
has 'NEEDED.*libsum\.so\.1' llvm-readelf-22 -d app
lacks secret llvm-nm-22 -D lib/libsum.so
lacks unrelated llvm-nm-22 -D app
prints 1122 ./app
library -Wl,-Bsymbolic-functions
prints 1121 ./app
library -Wl,-Bsymbolic
prints 1111 ./app
echo '{ numb*; };' >list
library -Wl,--dynamic-list=list
prints 1112 ./app

link_c main.o -Llib -lsum -rdynamic -o app
has unrelated llvm-nm-22 -D app
fails library -Wl,--no-undefined
grep -q "undefined symbol: callback" errors
