# shellcheck shell=bash
# Each kind of operand leads the processor to the right place, and erratum 843419 is avoided on request.
# shellcheck source=tests/cases/aarch64/cross.bash
source "$TESTS/cases/aarch64/cross.bash"
cat >start.s <<'EOF'
.macro same a, b
    cmp \a, \b
    b.ne fail
.endm
.globl _start, value, fail, done
.weak absent
_start:
    ldr x1, =value
    adr x2, value
    same x1, x2
    movz x2, :abs_g3:value; movk x2, :abs_g2_nc:value; movk x2, :abs_g1_nc:value; movk x2, :abs_g0_nc:value
    same x1, x2
    ldr x2, :got:value
    same x1, x2
    adrp x2, _GLOBAL_OFFSET_TABLE_; ldr x2, [x2, :gotpage_lo15:value]
    same x1, x2
    movz x2, :abs_g1_s:negative; movk x2, :abs_g0_nc:negative
    ldr x3, =negative
    same x2, x3
    adrp x2, value
    ldrb w3, [x2, :lo12:value]; same x3, 7
    ldrh w3, [x2, :lo12:value]; same x3, 7
    ldr w3, [x2, :lo12:value]; same x3, 7
    ldr q0, [x2, :lo12:value]; fmov x3, d0; same x3, 7
    ldr x3, value; same x3, 7
    bl absent
    b risky
.ltorg
.balign 4096
.skip 4088
.type risky, @function
risky:
    adrp x2, value
    str xzr, [sp, -8]
    ldr x3, [x2, :lo12:value]
    same x3, 7
    tbnz x3, 0, done
.section .text.end,"ax"
fail: mov x0, 1; b exit
done: mov x0, 0
exit: mov x8, 93; svc 0
.data
.skip 48
.balign 16
value: .quad 7, 0
EOF
cc -c start.s
"$INGOT" start.o --defsym negative=0-0x123456 -o app
arm ./app
has "ldr.*x3" llvm-objdump-22 --disassemble-symbols=risky app
"$INGOT" start.o --defsym negative=0-0x123456 --fix-cortex-a53-843419 -o app
arm ./app
lacks "ldr.*x3" llvm-objdump-22 --disassemble-symbols=risky app

printf '.globl _start\n_start: ldr x0, [x0, :lo12:odd]\n.data\n.balign 8\n.byte 0\nodd: .quad 0\n' >odd.s
cc -c odd.s
fails "$INGOT" odd.o
grep -q "needs an alignment of 8 bytes" errors
