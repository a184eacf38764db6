# shellcheck shell=bash
# -r gives an object, after LTO if there is bitcode, that any linker can use beside others of its kind.
files <<'EOF'
--- shared.h
#include <stdio.h>
inline int next() { static int count; return ++count; }
struct Base { virtual ~Base() {} };
extern thread_local int local;
int part(), hidden(), replaced(), other();
--- one.cpp
#include "shared.h"
thread_local int local = 5;
static volatile int state = next();
__attribute__((visibility("hidden"))) int hidden() { return state; }
__attribute__((weak)) int replaced() { return 0; }
__attribute__((used, section("table"))) static const int entry = 20;
void raise() { throw Base(); }
--- two.cpp
#include "shared.h"
void raise();
extern "C" int tentative;
int part() { try { raise(); } catch (Base &) { printf("%s ", "caught"); } return replaced() + local + tentative; }
--- common.c
int tentative;
--- three.cpp
#include "shared.h"
static volatile int state = 7;
int other() { Base base; return state + next(); }
--- main.cpp
#include "shared.h"
extern "C" const int __start_table[];
int replaced() { return 100; }
int main() { int a = part(), b = other(); printf("%d %d %d %d %d", a, hidden(), b, next(), __start_table[0]); }
EOF
expected="caught 105 1 9 3 20"
cxx -O2 -c main.cpp
for flags in -fno-lto "-fno-lto -ffunction-sections -O0" -flto=thin; do
    # shellcheck disable=SC2086
    cxx -O2 -g -fPIC $flags -c one.cpp two.cpp three.cpp -x c -fcommon common.c
    link_c -r one.o two.o common.o -o first.o
    "$INGOT" -r three.o -o second.o
    has " C tentative" llvm-nm-22 first.o
    for linker in bfd lld; do
        cxx -fuse-ld=$linker first.o second.o main.o -o app
        prints "$expected" ./app
    done
    "$INGOT" -r --compress-debug-sections=zlib first.o second.o -o both.o
    readelf --all both.o >/dev/null 2>warnings
    [ ! -s warnings ]
    link_cxx both.o main.o -Wl,--gc-sections -o app
    prints "$expected" ./app
    # Several removed copies of inline functions all lie at address zero, as with lld.
    if [[ $flags != *-O0 ]]; then llvm-dwarfdump-22 --verify --quiet app; fi
    has "two.cpp:4" llvm-symbolizer-22 --obj=app "0x$(llvm-nm-22 app | sed -n 's/ T _Z4partv//p')"
done

"$INGOT" -r -d common.o -o defined.o
has " B tentative" llvm-nm-22 defined.o

printf '#pragma comment(lib, "m")\ndouble cbrt(double); int main(int n, char **v) { return cbrt(8 * n) - 2; }' >root.c
link_c -r -flto -fno-builtin root.c -o root.o
link_c root.o -o app
./app

echo 'int get(void); int twice(void) { return 2 * get(); }' >user.c
echo '__attribute__((visibility("hidden"))) int get(void) { return 1; }' >getter.c
link_c -r -O2 -flto user.c getter.c -o inlined.o
lacks "PLT32.*get" llvm-readelf-22 -r inlined.o
has "GLOBAL HIDDEN .* get" llvm-readelf-22 -s inlined.o

echo -n "plain data" >greeting.txt
"$INGOT" -r -b binary greeting.txt -o data.o
echo 'extern char _binary_greeting_txt_start[], _binary_greeting_txt_end[]; int write(int, void *, long);
int main(void) { write(1, _binary_greeting_txt_start, _binary_greeting_txt_end - _binary_greeting_txt_start); }' >data.c
link_c data.c data.o -o app
prints "plain data" ./app
fails "$INGOT" -r -shared one.o
