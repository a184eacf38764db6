# shellcheck shell=bash
# Inputs with different float ABIs are named, as objects and as bitcode. RISC-V's extensions add up as with lld.
echo 'float half(float); float _start(float x) { return half(x); }' >user.c
echo 'float half(float x) { return x / 2; }' >half.c
for form in -fno-lto -flto; do
    cc --target=thumbv7em-none-eabihf -mcpu=cortex-m4 $form -c user.c
    cc --target=thumbv7em-none-eabi -mcpu=cortex-m4 -mfloat-abi=softfp $form -c half.c
    fails "$INGOT" user.o half.o
    grep -q 'user.o passes arguments in VFP registers' errors
    grep -q 'half.o passes them in core registers' errors

    cc --target=riscv32-unknown-elf -march=rv32imafc -mabi=ilp32f $form -c user.c
    cc --target=riscv32-unknown-elf -march=rv32imafc -mabi=ilp32 $form -c half.c
    fails "$INGOT" user.o half.o
    grep -q 'user.o uses the single-float ABI' errors
    grep -q 'half.o uses the soft-float ABI' errors

    cc --target=riscv32-unknown-elf -march=rv32if_zba -mabi=ilp32f $form -c half.c
    "$INGOT" user.o half.o -o ours
    ld.lld-22 user.o half.o -o theirs
    diff <(readelf -hA theirs | grep -E 'Flags|Tag_') <(readelf -hA ours | grep -E 'Flags|Tag_')
done

cc --target=riscv64-unknown-elf -c half.c
fails "$INGOT" user.o half.o
grep -q 'half.o is for 64-bit RISC-V, but the link is for 32-bit RISC-V' errors
fails "$INGOT" user.o --unresolved-symbols=ignore-all -Ttext=0x100000000
grep -q 'does not fit the 32-bit address space' errors
