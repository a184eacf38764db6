# shellcheck shell=bash
# An image that runs from flash and copies its data to RAM is laid out as lld does it, and runs, also after LTO.
files <<'EOF'
--- memory.ld
MEMORY {
    FLASH (rx) : ORIGIN = 0x8000000, LENGTH = 64K
    RAM (rw!x) : org = 0x20000000, len = 8K /* small */
}
REGION_ALIAS("CODE", FLASH)
--- board.ld
INCLUDE memory.ld
ENTRY(reset)
STACK_SIZE = DEFINED(STACK_SIZE) ? STACK_SIZE : 0x400;
PROVIDE(on_fault = default_handler);
PROVIDE(on_timer = default_handler);
PROVIDE(unused = nowhere);
SECTIONS {
    .vectors : { KEEP(*(.vectors)) . = ALIGN(256); } >FLASH =0xFFFFFFFF
    .text : { start.o(.text) *(.text .text.*) _etext = .; } >CODE
    .rodata : ALIGN(16) {
        steps_start = .; KEEP(*(SORT_BY_NAME(.steps.*))) steps_end = .;
        *(.rodata*)
        . = ALIGN(4); trailer = .; LONG(0xC0DE0000 | SIZEOF(.data)) SHORT(1 << 4) BYTE(-1)
    } >FLASH
    .data : { data_start = .; *(.data*) . = ALIGN(8); data_end = .; } >RAM AT>FLASH
    data_load = LOADADDR(.data);
    .bss (NOLOAD) : { *(.bss*) *(COMMON) } >RAM
    .stack (NOLOAD) : ALIGN(4K) { . = ALIGN(16); . += STACK_SIZE; stack_top = .; } >RAM
    /DISCARD/ : { *(.eh_frame) *(.junk) }
    ASSERT(stack_top <= ORIGIN(RAM) + LENGTH(RAM), "no room for the stack")
}
--- start.c
typedef int step(int);
extern step *const steps_start[], *const steps_end[];
extern char data_start[], data_end[], stack_top[];
extern unsigned trailer;
extern int counter;
void on_fault(void), on_timer(void);
void default_handler(void) { counter += 100; }
__attribute__((section(".vectors"))) void *const vectors[] = {stack_top, on_fault, on_timer};
void reset(void) {
    int value = counter;
    for (step *const *it = steps_start; it < steps_end; it++) value = (*it)(value);
    for (int i = 1; i < 3; i++) ((void (*const volatile *)(void))0x8000000)[i]();
    int wrong = value != 41 || counter != 111 || trailer != (0xC0DE0000 | (data_end - data_start));
    __asm__ volatile("syscall" : : "a"(60), "D"(wrong));
}
--- steps.c
int counter = 10, zeros[100];
static int add(int x) { return x + 1; }
static int times(int x) { return x * 4; }
__attribute__((section(".steps.2"))) int (*const second)(int) = add;
__attribute__((section(".steps.1"))) int (*const first)(int) = times;
__attribute__((section(".junk"))) int junk = 1;
void on_timer(void) { counter++; }
EOF
cc -O1 -fno-pic -ffreestanding -c steps.c start.c
"$INGOT" -T board.ld steps.o start.o --defsym=STACK_SIZE=2K -o app
ld.lld-22 --defsym=STACK_SIZE=2K -T board.ld steps.o start.o -o theirs
diff <(llvm-nm-22 theirs) <(llvm-nm-22 app)
llvm-objcopy-22 -O binary theirs theirs.bin
llvm-objcopy-22 -O binary app ours.bin
"$INGOT" -T board.ld steps.o start.o --defsym=STACK_SIZE=2K --oformat=binary -o direct.bin
cmp theirs.bin ours.bin
cmp theirs.bin direct.bin

for form in -fno-lto -flto=thin -flto=full; do
    cc -O1 -fno-pic -ffreestanding $form -c steps.c start.c
    has "RAM: +5120 B +8192 B" "$INGOT" -T board.ld steps.o start.o --gc-sections --print-memory-usage -o app
    ./app
    llvm-nm-22 -nj app | grep -Ex 'reset|on_timer' | paste -s | grep -qx $'reset\ton_timer'
    lacks "junk|unused" llvm-nm-22 app
done
fails "$INGOT" --defsym=STACK_SIZE=9K -T board.ld steps.o start.o
grep -Eq "section .stack ends [0-9]+ bytes beyond region RAM" errors
grep -q "board.ld:20: no room for the stack" errors

# A driver may put --defsym after the script.
echo 'SECTIONS { .room : { . += DEFINED(room) ? room : 8; } }' >room.ld
"$INGOT" -T room.ld --defsym=room=64 steps.o -e 0 -o app
has '^\.room +64 ' llvm-size-22 -A app
