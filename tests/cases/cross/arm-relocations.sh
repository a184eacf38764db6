# shellcheck shell=bash
# Arm's relocations give the bytes that lld's give, also after -r. Its index for unwinding is sorted and compact.
files <<'EOF'
--- uses.s
.syntax unified
.arch armv7-a
.text
.arm
.globl _start
.type _start, %function
_start:
    bl arm; bl thumb; blx arm; blx thumb; b arm; bleq arm; bl label + 8
    movw r0, :lower16:data + 6; movt r0, :upper16:data - 0x7000
    movw r0, :lower16:thumb - (. + 8); movt r0, :upper16:thumb - (. + 8)
    ldr r0, label; adr r0, label; ldr r0, before
.thumb
    bl arm; bl thumb; blx arm; nop; blx thumb; blx arm; b.w thumb; bne.w thumb; bl back; b.w back; beq.w back
    .reloc ., R_ARM_THM_JUMP11, thumb
    .inst.n 0xE7FE
    .reloc ., R_ARM_THM_JUMP8, thumb
    .inst.n 0xD0FE
    movw r0, :lower16:data - 2; movt r0, :upper16:data + 0x7000; movw r0, :lower16:local + 4; movt r0, :upper16:local
    movs r0, :upper8_15:data; adds r0, :upper0_7:data; adds r0, :lower8_15:data; adds r0, :lower0_7:data + 9
    ldr.w r0, label; nop; ldr.w r0, before; adr.w r0, label; adr.w r0, before
    .reloc ., R_ARM_THM_PC8, label
    .inst.n 0x48FF
.data
local: .word thumb, arm + 4, data - ., data(target1), data(target2), thumb(prel31), local - 8
--- first.s
.text
.globl before, back
before: .word 0
.thumb
.thumb_func
back: bx lr
.data
.word 1, 2, 3
--- defines.s
.text
.globl arm, thumb, label, data
.balign 4
.type arm, %function
arm: bx lr
label: .word 0, 0, 0
.thumb
.thumb_func
thumb: bx lr
.data
data: .word 0
--- image.ld
SECTIONS { .text 0x8000 : { *(.text*) } .ARM.exidx : { *(.ARM.exidx*) } .data 0x1234FFF0 : { *(.data) } }
--- unwinds.cpp
void other();
__attribute__((section(".text.late"))) void late() { other(); other(); }
void early() { other(); other(); }
void same() { other(); other(); other(); }
void other() {}
extern "C" void __aeabi_unwind_cpp_pr0() {}
EOF
clang-22 --target=armv7a-none-eabi -c uses.s first.s defines.s
bytes() { llvm-readelf-22 -x .text -x .data "$1"; }
for options in --target2=rel "--target2=abs --target1-rel"; do
    read -ra words <<<"$options"
    ld.lld-22 -T image.ld "${words[@]}" first.o uses.o defines.o -o theirs
    "$INGOT" -T image.ld "${words[@]}" first.o uses.o defines.o -o ours
    "$INGOT" -r first.o uses.o defines.o -o joined.o
    ld.lld-22 -T image.ld "${words[@]}" joined.o -o again
    diff <(bytes theirs) <(bytes ours)
    diff <(bytes theirs) <(bytes again)
done

clang-22 --target=thumbv7m-none-eabi -O1 -fno-inline -funwind-tables -ffunction-sections -c unwinds.cpp
sed -i 's/\*(.text\*)/*(.text._Z*) *(.text*)/' image.ld
entries() { llvm-readelf-22 --unwind "$1" | grep -E 'FunctionAddress|Model|0x[0-9A-F]{2} .*;'; }
ld.lld-22 -T image.ld unwinds.o defines.o -e 0 -o theirs
"$INGOT" -T image.ld unwinds.o defines.o -e 0 -o ours
llvm-readelf-22 -x .ARM.exidx ours >index
# lld ends the table with one more entry, even after one that says that nothing can be unwound.
diff <(readelf -u theirs | grep '^0x' | head -n -1) <(readelf -u ours | grep '^0x')
has 'EXIDX' readelf -l ours

# Code that cannot be unwound may lie beyond the index's reach.
echo 'SECTIONS { .text 0x8000 : { unwinds.o(.text*) } .ARM.exidx : { *(.ARM.exidx*) } .far 0x80000000 : { *(.text) } }' >far.ld
"$INGOT" -T far.ld unwinds.o defines.o -e 0 -o ours
has cantunwind readelf -u ours
