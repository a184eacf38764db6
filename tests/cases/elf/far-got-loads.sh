# shellcheck shell=bash
# A load from the GOT stays one if its symbol lies beyond a 32-bit distance. Others are still relaxed.
files <<'EOF'
--- main.c
extern char near, far;
int main(void) { far = 3; return far + near - 4; }
--- data.s
.data
.globl near, far
near: .byte 1
.bss
.zero 0x90000000
far: .zero 1
EOF
cc -O1 -fPIC -c main.c data.s
link_c main.o data.o -o app
./app
has 'lea.*<near>' llvm-objdump-22 --disassemble-symbols=main app
