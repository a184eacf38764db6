# shellcheck shell=bash
# Code that uses several small variables is no larger than with lld's LTO, and a buffer keeps its own section.
files <<'EOF'
--- state.c
static int a, b, c, d;
int e = 1, f = 2;
char buffer[64];
__attribute__((noinline)) void tick(int x) { a += x; b ^= a; c += b; d -= c; e += d; f *= e; buffer[x]++; }
__attribute__((noinline)) int sum(void) { return a + b + c + d + e + f; }
int _start(int x) { tick(x); tick(sum()); return sum() + buffer[x + 1]; }
--- image.ld
SECTIONS { .text : { *(.text*) } .data : { *(.data*) } .dma : { *(.bss.buffer) } .bss : { *(.bss*) } }
EOF
code_size() { llvm-size-22 -A "$1" | awk '$1 == ".text" { print $2 }'; }
for target in thumbv7m-none-eabi riscv32-unknown-elf; do
    cc --target=$target -Oz -flto -c state.c
    "$TESTS/checked-link" -T image.ld state.o -o ours
    ld.lld-22 -T image.ld state.o -o theirs
    # lld joins the buffer too, which saves it an address in each of two functions.
    [ "$(code_size ours)" -le $(($(code_size theirs) + 16)) ]
    has '^\.dma +64 ' llvm-size-22 -A ours
done
