# shellcheck shell=bash
# Calls and jumps get between Arm and Thumb code, and across 64 MiB, on each architecture with the code that it has.
files <<'EOF'
--- near.c
int far_add(int), far_jump(int);
__attribute__((noinline)) int near_add(int x) { return x + 1; }
void _start(void) {
    register int status __asm__("r0") = far_jump(far_add(1)) - 13;
    __asm__ volatile("movs r7, #1; svc 0" : : "r"(status));
}
--- far.c
int near_add(int);
int far_add(int x) { return near_add(x) + 10; }
int far_jump(int x) { return near_add(x); }
EOF
while read -r cpu near far; do
    clang-22 --target="$near-none-eabi" -O2 -fno-unwind-tables -c near.c
    clang-22 --target="$far-none-eabi" -O2 -fno-unwind-tables -c far.c
    for address in 0x20000 0x4010000; do
        echo "SECTIONS { .text 0x10000 : { near.o(.text*) } .far $address : { far.o(.text*) } }" >image.ld
        for option in --no-pie --pic-veneer; do
            "$INGOT" -T image.ld $option near.o far.o -o app
            qemu-arm -cpu "$cpu" app
            if [ $address = 0x20000 ]; then continue; fi
            # Its symbols let a disassembler follow a thunk to its last instruction.
            has 'bx\s+ip|pop\s+\{r0, pc\}' arm-linux-gnueabihf-objdump -d --disassemble=__far_add_veneer app
        done
    done
    "$INGOT" -T image.ld --emit-relocs near.o far.o -o app
    has 'R_ARM_(THM_)?CALL .* far_add$' readelf -rW app
done <<'EOF'
ti925t armv4t thumbv4t
arm926 thumbv5te armv5te
cortex-a8 armv7a thumbv7a
cortex-a8 thumbv7a armv7a
arm1176 thumbv6 thumbv6
cortex-a8 thumbv6m thumbv6m
cortex-a8 thumbv7m thumbv7m
EOF
