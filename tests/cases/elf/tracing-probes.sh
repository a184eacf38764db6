# shellcheck shell=bash
# SystemTap probes fire where they stand and nowhere else, whatever is removed, folded or inlined.
files <<'EOF'
--- probes.h
#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>
#define SEMAPHORE(name) unsigned short demo_##name##_semaphore __attribute__((section(".probes")))
void left(void), right(void), guarded(int), missing(void);
--- one.c
#include "probes.h"
SEMAPHORE(left); SEMAPHORE(right); SEMAPHORE(dead);
void dead(void) { STAP_PROBE(demo, dead); missing(); }
__attribute__((noinline)) void left(void) { STAP_PROBE(demo, left); }
__attribute__((noinline)) void right(void) { STAP_PROBE(demo, right); }
--- two.c
#include "probes.h"
#include <stdio.h>
SEMAPHORE(guarded);
void guarded(int value) { if (demo_guarded_semaphore) { STAP_PROBE1(demo, guarded, value); puts("traced"); } }
--- main.c
#include "probes.h"
int main(int count, char **words) { left(); left(); right(); guarded(count + 41); }
--- commands
break -probe-stap demo:left
break -probe-stap demo:right
break -probe-stap demo:guarded
ignore 1 9
ignore 2 9
run
print $_probe_arg0
continue
info breakpoints
EOF
check() {
    prints "" ./app
    readelf -n app >notes
    lacks 'Name: dead|(Location|Base|Semaphore): 0x0+\b' cat notes
    # Tracers take any difference between these two as a move of the whole file.
    base=$(llvm-objdump-22 -h app | awk '$2 == ".stapsdt.base" { print $4 }')
    prints 3 grep -c "Base: 0x$base" notes
    gdb -q -batch -nx -x commands ./app >session
    has '= 42$' cat session
    has '^traced$' cat session
    prints "2 1 1" xargs <<<"$(sed -n 's/.*already hit \([0-9]*\) time.*/\1/p' session)"
}
for forms in "-fno-lto -fno-lto" "-flto=thin -fno-lto" "-fno-lto -flto" "-flto=thin -flto=thin"; do
    cc -O2 -ffunction-sections -fdata-sections "${forms% *}" -c one.c main.c
    cc -O2 -ffunction-sections -fdata-sections "${forms#* }" -c two.c
    link_c main.o one.o two.o -Wl,--gc-sections,--icf=all -o app
    check
    "$INGOT" -r main.o one.o two.o -o all.o
    link_c all.o -Wl,--gc-sections -o app
    check
done
gcc -O2 -ffunction-sections -c one.c two.c
link_c main.o one.o two.o -Wl,--gc-sections -o app
check
