# shellcheck shell=bash
# -g changes neither what the passes do nor the machine code.
cat >loops.c <<'EOF'
// The same code, but with -g only the second has a loop id.
#define APART __attribute__((noinline))
APART void first(volatile int *port) { again: if (*port) goto again; }
APART void second(volatile int *port) { while (1) if (!*port) return; }
volatile int ports[2];
__attribute__((constructor)) void wait(void) { first(ports), first(ports + 1), second(ports), second(ports + 1); }
EOF
for debug in -g0 -g; do
    cc -O2 -flto $debug -c loops.c "$TESTS"/cases/lto/sources/{main,library}.cpp
    link_cxx main.o library.o loops.o -Wl,--lto-print-changes -o app >changes$debug
    llvm-objcopy-22 -O binary --only-section=.text app text$debug
done
has "merged second into first" cat changes-g0
cmp changes-g0 changes-g
cmp text-g0 text-g
