# shellcheck shell=bash
# Under LTO, what a script puts in RAM, by its file or by its section, runs there and reads its constants there.
files <<'EOF'
--- board.ld
MEMORY { FLASH (rx) : ORIGIN = 0x8000000, LENGTH = 64K   RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 8K }
SECTIONS {
    .fast : { *driver.o(.text .text.* .rodata*) *(.ramfunc) } >RAM
    .text : { *(.text .text.* .rodata*) } >FLASH
}
--- here.h
#define HERE ({ unsigned long pc; __asm__ volatile("lea 0(%%rip), %0" : "=r"(pc)); pc; })
--- driver.c
#include "here.h"
unsigned long in_flash(void);
unsigned long erase(void) { return HERE; }
unsigned long relay(void) { return in_flash(); }
const char *driver_name(void) { return "driver"; }
--- helpers.c
#include "here.h"
unsigned long in_flash(void) { return HERE; }
__attribute__((section(".ramfunc"))) unsigned long marked(void) { return HERE; }
const char *other_name(void) { return "driver"; }
int twice(int x) { return 2 * x; }
--- start.c
unsigned long erase(void), relay(void), in_flash(void), marked(void);
const char *driver_name(void), *other_name(void);
int twice(int);
static int is_ram(unsigned long address) { __asm__("" : "+r"(address)); return address >= 0x20000000; }
void _start(void) {
    int right = is_ram(erase()) && is_ram(marked()) && !is_ram(relay()) && !is_ram(in_flash())
        && is_ram((unsigned long)driver_name()) && !is_ram((unsigned long)other_name());
    __asm__ volatile("syscall" : : "a"(60), "D"(twice(!right)));
}
EOF
for form in -fno-lto -flto=thin -flto=full; do
    cc -O2 -fno-pic -ffreestanding -fno-asynchronous-unwind-tables $form -c driver.c helpers.c start.c
    "$TESTS/checked-link" -T board.ld start.o driver.o helpers.o -o app
    ./app
done
# Code that stays together is still inlined.
lacks twice llvm-nm-22 app
