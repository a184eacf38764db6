# shellcheck shell=bash
# Under -mcmodel=medium only what is above the threshold goes into the large sections, as with lld.
files <<'END'
--- main.c
#include <stdio.h>
char huge[3UL << 30], middling[4096];
int counter, start = 5, bump(void);
int main(int count, char **words) {
  ((volatile char *)huge)[count] = ((volatile char *)middling)[count] = 1;
  counter = count;
  printf("%d\n", bump());
}
--- bump.c
extern int counter, start;
int bump(void) { return ++counter + start++; }
END
gcc -O2 -mcmodel=medium -c bump.c
placement() { llvm-objdump-22 -t "$1" | awk '$NF ~ /^(huge|middling|counter|start)$/ { print $NF, $4 }' | sort; }
for threshold in 65536 100; do
    cc -O2 -flto -mcmodel=medium -mlarge-data-threshold=$threshold -c main.c
    cc -O2 -flto --ld-path=ld.lld-22 main.o bump.o -o peer
    link_c -O2 -flto main.o bump.o -o app
    prints 7 ./app
    has 'huge \.lbss' placement app
    prints "$(placement peer)" placement app
done
