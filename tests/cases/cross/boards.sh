# shellcheck shell=bash
# Firmware that `ingot cc` builds boots on emulated boards, copies its data and a routine to RAM, and runs them there.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
files <<'EOF'
--- sections.ld
ENTRY(entry)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(EXCLUDE_FILE(*fast.o) .text*) *(.rodata* .srodata*) } >FLASH
    .ARM.exidx : { *(.ARM.exidx*) } >FLASH
    .data : ALIGN(8) { data_start = .; *fast.o(.text*) *(.data* .sdata*) data_end = .; } >RAM AT>FLASH
    .bss : { *(.bss* .sbss*) } >RAM
    data_load = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
--- start.c
extern char data_start[], data_end[], data_load[], stack_top[];
int main(void);
static void host(long operation, const void *argument) {
#if __arm__
    register long r0 __asm__("r0") = operation; register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
#elif __aarch64__
    register long r0 __asm__("x0") = operation; register const void *r1 __asm__("x1") = argument;
    __asm__ volatile("hlt 0xF000" : "+r"(r0) : "r"(r1) : "memory");
#else
    register long r0 __asm__("a0") = operation; register const void *r1 __asm__("a1") = argument;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\nslli x0, x0, 31; ebreak; srai x0, x0, 7\n.option pop" : "+r"(r0) : "r"(r1) : "memory");
#endif
}
void print(const char *text) { host(4, text); }
__attribute__((used)) void reset(void) {
    for (volatile char *to = data_start, *from = data_load; to < data_end;) *to++ = *from++;
    long exit[2] = {0x20026, main()};
    host(0x20, exit);
}
#if __arm__
void entry(void) __attribute__((alias("reset")));
__attribute__((section(".vectors"))) void *const vectors[] = {stack_top, reset};
#elif __aarch64__
__asm__(".section .vectors, \"ax\"\n.globl entry\nentry: ldr x0, =stack_top; mov sp, x0; b reset");
#else
__asm__(".section .vectors, \"ax\"\n.globl entry\nentry: lla sp, stack_top; tail reset");
#endif
--- fast.c
void print(const char *);
void *caller(void);
int in_ram(void) { extern char data_start[]; print("from RAM\n"); return (char *)caller() > data_start; }
--- main.c
void print(const char *);
int in_ram(void);
volatile int counter = 41;
__attribute__((noinline)) void *caller(void) { return __builtin_return_address(0); }
int main(void) { print("booted\n"); return ++counter - 41 - in_ram(); }
EOF
while IFS='|' read -r flags machine flash ram; do
    read -ra compile <<<"$flags"
    read -ra emulator <<<"qemu-system-$machine"
    echo "MEMORY { FLASH : ORIGIN = $flash, LENGTH = 64K  RAM : ORIGIN = $ram, LENGTH = 8K } INCLUDE sections.ld" >board.ld
    for form in -fno-lto -flto=thin; do
        ingot cc "${compile[@]}" -Oz -g $form -ffreestanding -c start.c fast.c main.c
        ingot cc "${compile[@]}" -Oz -nostdlib -T board.ld -Wl,--gc-sections start.o fast.o main.o -o image
        linked_by_ingot image
        timeout 20 "${emulator[@]}" -display none -monitor none -nic none -semihosting -kernel image </dev/null 2>printed
        prints $'booted\nfrom RAM' grep -E 'booted|RAM' printed
    done
done <<'EOF'
--target=thumbv6m-none-eabi|arm -M microbit|0|0x20000000
--target=thumbv7em-none-eabihf -mcpu=cortex-m4|arm -M mps2-an386|0|0x20000000
--target=aarch64-none-elf -mgeneral-regs-only -mstrict-align|aarch64 -M virt -cpu cortex-a53|0x40200000|0x40400000
--target=riscv32-unknown-elf -march=rv32imac|riscv32 -M virt -bios none|0x80000000|0x80400000
--target=riscv64-unknown-elf -march=rv64imac -mcmodel=medany|riscv64 -M virt -bios none|0x80000000|0x80400000
EOF
