# shellcheck shell=bash
# Ordinary programs run under GNU ld's own scripts, under a minimal one, and with sections inserted.
files <<'EOF'
--- main.cpp
#include <stdio.h>
#include <string.h>
extern "C" const int begin[] __attribute__((weak)), finish[] __attribute__((weak));
__attribute__((section(".entries"))) extern const int one = 1, two = 2;
thread_local int local = 3, zero;
struct Early { Early() { local += strlen(getenv_name); } const char *volatile getenv_name = "x"; } early;
int main() {
    try { throw local + zero; } catch (int value) { fprintf(stdout, "%d %d", value, (int)(finish - begin)); }
}
--- minimal.ld
SECTIONS {
    . = 0x400000 + SIZEOF_HEADERS;
    .text : { *(.text .text.*) }
    . = ALIGN(0x1000);
    .data : { *(.data .data.*) }
    .bss : { *(.bss .bss.*) }
}
--- insert.ld
SECTIONS { .entries : { begin = .; KEEP(*(.entries)) finish = .; . = 64; } } INSERT AFTER .rodata;
--- computed.ld
total = ADDR(.text) + SIZEOF(.text);
ASSERT(SIZEOF(.text) > 0, "no code");
EOF
cxx -O1 -fPIE -c main.cpp
cxx -O1 -fPIE -flto -c main.cpp -o bitcode.o
for kind in -pie -no-pie -static; do
    ld.bfd "${kind/-no-pie/-static}" --verbose | sed -n '/^=====/,/^=====/{//!p}' >gnu.ld
    for script in gnu.ld minimal.ld; do
        link_cxx $kind main.o -T $script -Wl,-z,pack-relative-relocs -o app
        prints "4 0" ./app
        strip app
        prints "4 0" ./app
    done
    link_cxx $kind bitcode.o -T insert.ld -Wl,--gc-sections -o app
    prints "4 2" ./app
    has "^\.entries +64 " llvm-size-22 -A app
done
link_cxx main.o computed.ld -Wl,--defsym='double=total*2' -o app
value() { echo "0x$(llvm-nm-22 -P app | awk -v name="$1" '$1 == name { print $3 }')"; }
[ $((2 * $(value total))) = $(($(value double))) ]
[ $(($(value total))) -gt $(($(value main))) ]

cat >self.s <<'EOF'
.globl _start
_start: movl $60, %eax; movb $0, patch + 1(%rip); jmp patch
patch: movl $1, %edi; syscall
EOF
cc -c self.s
"$INGOT" -N self.o -o app
./app
