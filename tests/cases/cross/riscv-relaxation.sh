# shellcheck shell=bash
# Relaxed code runs, is no larger than lld's, keeps its alignment, and has the lines and frames that lld gives it.
files <<'EOF'
--- start.s
.globl _start
_start:
    .option push
    .option norelax
    la gp, __global_pointer$
    .option pop
    la tp, block
    call main
    li a7, 93
    ecall
.bss
block: .zero 8192
--- main.c
extern int small, large[1000];
_Thread_local int mine;
int step(int), aligned(int), distant(int);
int main(void) {
    mine = step(small);
    small = aligned(mine);
    large[999] = distant(small);
    switch (large[999]) { case 1: return step(1); case 2: return step(9); case 3: return 7; case 4: return 9; case 5: return aligned(2); }
    return large[999] - 9 + ((unsigned long)aligned & 63);
}
--- parts.c
int small = 3, large[1000];
__attribute__((noinline)) int step(int x) { return x + small - 2; }
__attribute__((aligned(64))) int aligned(int x) { return step(step(x)); }
__attribute__((section(".far"))) int distant(int x) { return step(x) - 1; }
--- image.ld
SECTIONS {
    .text 0x10000 : { *(.text*) }
    .rodata : { *(.rodata*) }
    .eh_frame : { *(.eh_frame) }
    .tbss : { *(.tbss*) }
    .data 0x1E000 : { __global_pointer$ = . + 0x800; *(.sdata* .data*) }
    .bss : { *(.sbss* .bss*) }
    .far 0x400000 : { *(.far) }
}
EOF
code_size() { llvm-size-22 -A "$1" | awk '$1 == ".text" { print $2 }'; }
lines() { llvm-objdump-22 -dl "$1" | grep -E '^; .*\.c:[0-9]+' | uniq; }
for flags in "32 -march=rv32imac" "32 -march=rv32im" "64 -march=rv64imac"; do
    read -r width march <<<"$flags"
    cc --target="riscv$width-unknown-elf" "$march" -O1 -g -funwind-tables -c start.s main.c parts.c
    previous=100000
    for option in --no-relax --relax --relax-gp; do
        "$INGOT" -T image.ld start.o main.o parts.o $option -Map=map -o ours
        ld.lld-22 -T image.ld start.o main.o parts.o $option -o theirs
        "qemu-riscv$width" ours
        [ "$(code_size ours)" -le "$(code_size theirs)" ]
        [ "$(code_size ours)" -le "$previous" ]
        previous=$(code_size ours)
        llvm-dwarfdump-22 --verify --quiet ours
        diff <(lines theirs) <(lines ours)
        has 'aligned.*parts\.c:3' cat map
        # Each frame description covers exactly its function.
        llvm-nm-22 -S ours | grep -Ew 'main|step|aligned|distant' | while read -r start size _; do
            has "pc=0*$(printf '%x' $((16#$start)))\.\.\.0*$(printf '%x' $((16#$start + 16#$size)))\$" llvm-dwarfdump-22 --eh-frame ours
        done
    done
    has '\(gp\)' llvm-objdump-22 -d ours
    lacks 'auipc' llvm-objdump-22 --disassemble-symbols=aligned ours
done

# Code that fits its region only once it is relaxed is accepted.
printf '.globl _start\n_start:\n.rept 100\ncall _start\n.endr\n' >calls.s
cc --target=riscv32-unknown-elf -march=rv32imac -c calls.s
echo 'MEMORY { ROM : ORIGIN = 0x1000, LENGTH = 200 } SECTIONS { .text : { *(.text) } >ROM }' >tight.ld
"$INGOT" -T tight.ld calls.o
fails "$INGOT" -T tight.ld calls.o --no-relax
grep -q 'ends 600 bytes beyond region ROM' errors
