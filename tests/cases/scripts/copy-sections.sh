# shellcheck shell=bash
# CMSIS's scripts mark out a heap and a stack with (COPY) sections. They get GNU ld's addresses, and are not loaded.
files <<'EOF'
--- main.c
int counter = 1;
__attribute__((section(".heap"), used)) static char heap[48];
int _start(void) { return counter++; }
--- board.ld
MEMORY { FLASH : ORIGIN = 0x8000000, LENGTH = 64K   RAM : ORIGIN = 0x20000000, LENGTH = 8K }
SECTIONS {
    .text : { *(.text*) } >FLASH
    /DISCARD/ : { *(.ARM.exidx*) }
    .data : { *(.data*) } >RAM AT>FLASH
    .heap (COPY) : { __heap_start = .; KEEP(*(.heap)) . += 0x100; __heap_end = .; } >RAM
    __after_heap = .;
    .dummy (COPY) : { __dummy = .; . += 16; } >RAM
    .stack (ORIGIN(RAM) + LENGTH(RAM) - 0x400) (COPY) : { __stack_limit = .; . += 0x400; __stack_top = .; } >RAM
    .log 0x1000 (INFO) : { __log = .; LONG(7) }
    ASSERT(__stack_limit >= __heap_end, "the stack overflows")
}
EOF
cc --target=thumbv7m-none-eabi -O1 -c main.c
"$INGOT" -T board.ld main.o -o ours
arm-linux-gnueabihf-ld -T board.ld main.o -o theirs
addresses() { llvm-nm-22 "$1" | awk '$3 ~ /^__/ { print $1, $3 }'; }
has '^20002000 __stack_top' addresses ours
prints "$(addresses theirs)" addresses ours
lacks '\.heap|\.stack' readelf -lW ours
sed -i 's/0x100;/0x4000;/' board.ld
fails "$INGOT" -T board.ld main.o -o ours
grep -q 'section .heap ends .* beyond region RAM' errors

echo 'SECTIONS { .text : { *(.text*) ASCIZ "version" } }' >string.ld
fails "$INGOT" -T string.ld main.o -o ours
grep -q 'string.ld:1: ASCIZ is not supported' errors
