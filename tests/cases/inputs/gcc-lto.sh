# shellcheck shell=bash
# gcc -flto links through Ingot: alone, from archives, beside bitcode, into libraries and objects, and for another CPU.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
files <<'EOF'
--- unused.c
#include <stdlib.h>
__attribute__((constructor)) static void never(void) { abort(); }
int unused(void) { return 0; }
--- shared.h
#include <string>
inline int &counter() { static int count; return count; }
template <class T> T bump(T by) { return counter() += by; }
--- thrower.cpp
#include "shared.h"
void raise() { throw std::to_string(bump(40)); }
--- catcher.cpp
#include "shared.h"
#include <stdio.h>
void raise();
int main() { try { raise(); } catch (std::string &text) { printf("%s %d\n", text.c_str(), bump(2)); } }
EOF
recipe=(-flto -O2 -B"$(dirname "$(ingot plugin-path)")" -fuse-ld=bfd)
export TMPDIR=$PWD/temporary
mkdir "$TMPDIR"

gcc -O2 -g -flto -c main.c twice.c offset.c unused.c
gcc-ar rc libparts.a unused.o twice.o offset.o
gcc "${recipe[@]}" -g main.o libparts.a -o app
linked_by_ingot app
prints 42 ./app
lacks ' twice$' llvm-nm-22 app
llvm-dwarfdump-22 --debug-info app | grep -c 'DW_AT_name.*"twice"'
rmdir "$TMPDIR" && mkdir "$TMPDIR"

gcc "${recipe[@]}" -r twice.o offset.o -o joined.o
cc main.c joined.o -o app
prints 42 ./app
gcc "${recipe[@]}" -fPIC -shared twice.c offset.c -o libparts.so
gcc "${recipe[@]}" main.o ./libparts.so -o app
prints 42 ./app

cc -O2 -flto -c offset.c -o bitcode.o
gcc "${recipe[@]}" main.o twice.o bitcode.o -o app
prints 42 ./app
lacks ' twice$' llvm-nm-22 app
gcc "${recipe[@]}" -ffat-lto-objects -static main.c twice.c offset.c -o app
prints 42 ./app
lacks ' twice$' llvm-nm-22 app

g++ -O1 -flto -c thrower.cpp
cxx -O1 -flto -c catcher.cpp
for order in "thrower.o catcher.o" "catcher.o thrower.o"; do
    read -ra objects <<<"$order"
    g++ "${recipe[@]}" "${objects[@]}" -o app
    prints "40 42" ./app
done

arm-linux-gnueabihf-gcc "${recipe[@]}" main.c twice.c offset.c -o app
linked_by_ingot app
prints 42 qemu-arm -L /usr/arm-linux-gnueabihf ./app

fails gcc "${recipe[@]}" main.o twice.o
grep -q 'undefined symbol: offset' errors
cp twice.o again.o
fails gcc "${recipe[@]}" main.o twice.o again.o offset.o
grep -q 'defined in again.o' errors
