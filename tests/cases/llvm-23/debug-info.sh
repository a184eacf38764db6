# shellcheck shell=bash
# From LLVM 23 on a function retains its statics. They are described wherever they end up, and types are shared.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
files <<'END'
--- item.h
struct item { int id; long weight; };
extern volatile int sink;
--- counter.c
#include "item.h"
int count(int amount, int grows) {
    static int calls;
    static int step = 4;
    if (grows) step++;
    sink = ++calls;
    return amount * step;
}
--- main.c
#include "item.h"
volatile int sink;
extern int (*const volatile all[])(struct item *);
int main(void) {
    struct item item = {7, 8};
    all[0](&item);
    all[299](&item);
}
END
# Enough for several partitions, of which the first and the last inline `count`.
{
    echo '#include "item.h"'
    echo 'int count(int, int);'
    for i in $(seq 300); do
        echo "int f$i(struct item *p) {"
        if [ "$i" = 1 ] || [ "$i" = 300 ]; then echo "    for (int i = 0; i < p->id; i++) sink = count(p->id, 0);"; fi
        echo "    return $(seq -s+ -f '(sink ^ %g) * p->id' "$i" $((i + 5))); }"
    done
    echo "int (*const volatile all[])(struct item *) = { $(seq -s, -f 'f%g' 300) };"
} >many.c

for compiler in cc23 cc; do
    $compiler -O1 -g -flto=thin -c counter.c main.c many.c
    INGOT_LLVM=$LIBRARY_23 link_c counter.o main.o many.o -Wl,--store-bitcode -o app
    INGOT_LLVM=$LIBRARY_23 ingot retarget app --cpu x86-64-v2 -o moved
    for program in app moved; do
        llvm-dwarfdump-22 --verify --quiet $program
        has DW_TAG_imported_unit llvm-dwarfdump-22 $program
        lacks 'llvm\.ingot' llvm-nm-22 $program
        gdb -nx -batch -ex 'tbreak counter.c:6' -ex 'break f300' -ex run -ex 'print calls' -ex continue \
            -ex 'print *p' -ex 'break counter.c:6' -ex continue -ex 'print step' ./$program >session
        prints $'0\n{id = 7, weight = 8}\n4' sed -n 's/^\$[0-9]* = //p' session
    done
    # The last partition only imports the storage.
    if [ $compiler = cc23 ]; then
        has '^[$]1 = 7$' gdb -nx -batch -ex 'break f300' -ex run -ex 'break counter.c:6' -ex continue -ex 'print calls' ./app
    fi
done
