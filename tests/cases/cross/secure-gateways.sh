# shellcheck shell=bash
# A secure image for ARMv8-M has GNU ld's gateways and import library, and a new release keeps their addresses.
files <<'EOF'
--- secure.c
#define ENTRY __attribute__((cmse_nonsecure_entry))
ENTRY int lock(int x) { return x + 1; }
ENTRY int twin(int x) { return x + 1; }
#ifdef NEW
ENTRY int added(int x) { return x * 7; }
#endif
void _start(void) {}
--- user.c
int lock(int);
int _start(void) { return lock(1) + 1; }
--- secure.ld
SECTIONS { .text 0x10000000 : { *(.text*) } .gnu.sgstubs 0x10008000 : { *(.gnu.sgstubs*) } /DISCARD/ : { *(.ARM.exidx*) } }
EOF
compile() { cc --target=thumbv8m.main-none-eabi -Os -ffunction-sections -c "$@"; }
link=(--gc-sections --cmse-implib -T secure.ld secure.o)
# leads_to NAME: its gateway is `sg` and a jump to its code.
leads_to() {
    local code
    code=$(llvm-nm-22 image | awk -v name="__acle_se_$1" '$3 == name { print $1 }')
    llvm-objdump-22 -d --no-show-raw-insn --disassemble-symbols="$1" image >gateway
    grep -A1 '\ssg$' gateway | grep -q "b.w\s*0x$code"
}
compile -mcmse secure.c
arm-linux-gnueabihf-ld "${link[@]}" --section-start=.gnu.sgstubs=0x10008000 --out-implib=gnu.lib -o image
for form in -fno-lto -flto=thin -flto=full; do
    compile -mcmse $form secure.c
    "$INGOT" "${link[@]}" --out-implib=first.lib -o image
    prints $'10008001 A lock\n10008009 A twin' llvm-nm-22 first.lib
    leads_to lock
    leads_to twin

    compile -mcmse $form -DNEW secure.c
    for old in first.lib gnu.lib; do
        "$INGOT" "${link[@]}" --in-implib=$old --out-implib=second.lib -o image
        prints "10008011 A added"$'\n'"$(llvm-nm-22 $old)" llvm-nm-22 second.lib
        leads_to added
    done
done

compile user.c
for linker in "$INGOT" arm-linux-gnueabihf-ld ld.lld-22; do
    "$linker" -Ttext=0x10100000 user.o first.lib -o user
    has 'bl\s+0x10008000' llvm-objdump-22 -d user
done

compile -mcmse secure.c
"$INGOT" "${link[@]}" --in-implib=second.lib -o image 2>warnings
grep -q 'added is in the old import library' warnings
fails "$INGOT" "${link[@]}" --section-start=.gnu.sgstubs=0x10009000 --in-implib=first.lib -o image
grep -q 'the gateway of lock has moved' errors
fails "$INGOT" "${link[@]}" --in-implib=user.o -o image
survives_damage first.lib damaged.lib "${link[@]}" --in-implib=damaged.lib -o image
