# shellcheck shell=bash
# OVERLAY lays sections out as GNU ld does; NOCROSSREFS, OUTPUT and STARTUP do what they do there.
files <<'EOF'
--- banks.s
.section .bank0, "ax"
.globl first, second
first: .fill 40, 1, 0x90
.section .bank1, "ax"
second: .fill 24, 1, 0xC3
.section .after, "aw"
after: .quad __load_start_bank0, __load_stop_bank0, __load_start_bank1, __load_stop_bank1
.text
other: ret
--- start.s
.globl _start
_start: call first
--- crossing.s
.section .bank0, "ax"
call second
--- fixed.ld
OUTPUT(named) STARTUP(start.o)
SECTIONS {
    .text 0x1000 : { *(.text) }
    OVERLAY 0x8000 : NOCROSSREFS AT(0x4000) { .bank0 { *(.bank0) } .bank1 { *(.bank1) } }
    .after : AT(0x5000) { *(.after) }
}
--- regions.ld
OUTPUT(named) STARTUP(start.o)
MEMORY { ROM : ORIGIN = 0x1000, LENGTH = 4K   RAM : ORIGIN = 0x8000, LENGTH = 4K }
NOCROSSREFS(.bank0 .bank1)
SECTIONS {
    .text : { *(.text) } >ROM
    OVERLAY : { .bank0 { *(.bank0) } .bank1 { *(.bank1) } } >RAM AT>ROM
    .after : { *(.after) } >RAM AT>ROM
}
EOF
cc -c banks.s start.s crossing.s
describe() {
    llvm-nm-22 named | cut -d' ' -f1,3
    llvm-objdump-22 -h --show-lma named | awk '/bank|after/ { print $2, $3, $4, $5 }'
    rm named
}
for script in fixed.ld regions.ld; do
    ld.bfd banks.o -T $script
    describe >theirs
    "$INGOT" banks.o -T $script
    describe >ours
    diff theirs ours
    "$INGOT" banks.o -T $script -o chosen
    [ ! -e named ]
    fails "$INGOT" banks.o crossing.o -T $script
    grep -q 'prohibited cross reference from .bank0 to second in .bank1' errors
    grep -q 'referenced by crossing.o' errors
done
sed 's/NOCROSSREFS(.*/NOCROSSREFS_TO(.bank0 .bank1)/' regions.ld >one-way.ld
"$INGOT" banks.o crossing.o -T one-way.ld
echo 'NOCROSSREFS_TO(.bank0 .text)' >>one-way.ld
fails "$INGOT" banks.o -T one-way.ld
grep -q 'from .text to first' errors
