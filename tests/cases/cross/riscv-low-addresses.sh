# shellcheck shell=bash
# Code above 2 GiB takes the addresses of an absent weak symbol and of a device near zero, as GCC's -mcmodel=medany does.
files <<'EOF'
--- start.s
.weak absent
.globl _start
_start:
    lla a0, absent
    lla a1, device + 4
    li a2, 0x10000804
    xor a1, a1, a2
    or a0, a0, a1
    lw a1, zero_word
    or a0, a0, a1
    snez a0, a0
    li a7, 93
    ecall
.data
zero_word: .word 0
EOF
cc --target=riscv64-linux-gnu -c start.s
"$INGOT" -Ttext=0x100000000 --defsym=device=0x10000800 start.o -o app
qemu-riscv64 app
fails "$INGOT" -Ttext=0x100000000 --defsym=device=0x900000000 start.o -o app
grep -q 'R_RISCV_PCREL_HI20 against device is out of range' errors
