# shellcheck shell=bash
# A function that a script puts in RAM by its section's name calls no code that was outlined into flash.
number=0
for name in in_ram first second third; do
    number=$((number + 1))
    cat >$name.c <<EOF
extern volatile int ports[8];
int $name(int x) { ports[0] = x; ports[3] = x * 7; ports[2] = x ^ 99; ports[5] = x + 12; ports[1] = 3; return x + $number; }
EOF
done
cat >image.ld <<'EOF'
MEMORY { FLASH : ORIGIN = 0, LENGTH = 64K   RAM : ORIGIN = 0x20000000, LENGTH = 8K }
SECTIONS { .fast : { *(.text.in_ram) } >RAM   .text : { *(.text .text.*) } >FLASH   /DISCARD/ : { *(.ARM.exidx*) } }
EXTERN(in_ram first second third)
ports = 0x40000000;
EOF
cc --target=thumbv7m-none-eabi -Oz -flto -c ./*.c
"$TESTS/checked-link" -T image.ld ./*.o -e first -o image
has '^2000000. T in_ram' llvm-nm-22 image
has '\sb[l.w]*\s+0x' llvm-objdump-22 -d -j .text image
lacks '\sb[l.w]*\s+0x' llvm-objdump-22 -d -j .fast image
