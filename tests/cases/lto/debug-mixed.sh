# shellcheck shell=bash
# Code with full, partial and no debug info is inlined in every direction, and the debug info stays valid.
files <<'EOF'
--- main.c
#include <stdio.h>
int middle(int), hidden(int);
int main(int count, char **words) { printf("%d %d", middle(count), hidden(count)); }
--- middle.c
int leaf(int);
__attribute__((always_inline)) int middle(int x) { int sum = 0; while (x < 4) sum += leaf(x++); return sum; }
--- leaf.c
int counter;
__attribute__((always_inline)) int leaf(int x) { int next = ++counter; return x * next; }
--- port.c
volatile int port;
--- hidden.c
// The compiler leaves the callee's locations in a function that has no debug info of its own.
extern volatile int port;
static int visible(int x) { for (int i = 0; i < x; i++) port = i; return x + 1; }
__attribute__((nodebug, noinline)) int hidden(int x) { return visible(x); }
EOF
cc -O2 -flto -g -c hidden.c
cc -c port.c
for levels in "-g -g0 -g" "-g0 -g -gline-tables-only" "-gdwarf-4 -gline-tables-only -gdwarf-5"; do
    read -r first second third <<<"$levels"
    cc -O2 -flto "$first" -c main.c
    cc -O2 -flto "$second" -c middle.c
    cc -O2 -flto "$third" -c leaf.c
    link_c main.o middle.o leaf.o hidden.o port.o -o app 2>warnings
    lacks warning: cat warnings
    prints "14 2" ./app
    llvm-dwarfdump-22 --verify --quiet app
done
