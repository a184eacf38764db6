# shellcheck shell=bash
# TLS descriptors are refused with the flag that avoids them.
echo 'extern __thread int counter; int next(void) { return ++counter; }' >library.c
arm-linux-gnueabihf-gcc -O1 -fPIC -mtls-dialect=gnu2 -c library.c
fails "$INGOT" -shared library.o -o library.so
grep -q 'TLS descriptors are not supported' errors
grep -q -- -mtls-dialect=gnu errors
cc --target=riscv64-linux-gnu -O1 -fPIC -mtls-dialect=desc -c library.c
fails "$INGOT" -shared library.o -o library.so
grep -q -- -mtls-dialect=trad errors
