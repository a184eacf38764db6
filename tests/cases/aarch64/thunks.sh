# shellcheck shell=bash
# Calls cross more than 128 MiB in both directions, also where BTI is enforced and the callee has no landing pad.
# shellcheck source=tests/cases/aarch64/cross.bash
source "$TESTS/cases/aarch64/cross.bash"
files <<'EOF'
--- start.c
int far(int);
void _start(void) {
    long result = far(1);
    register long status __asm__("x0") = result, call __asm__("x8") = 93;
    __asm__ volatile("svc 0" : : "r"(status), "r"(call));
}
--- near.s
.globl near
near: add w0, w0, 40
    ret
--- gap.s
.section .gap,"ax",@nobits
.skip 200 << 20
--- far.c
int near(int);
__attribute__((section(".far"))) int far(int x) { return near(x) - 41; }
EOF
for protection in none standard; do
    cc -O2 -mbranch-protection=$protection -c start.c far.c
    marked=()
    if [ $protection = standard ]; then marked=(-mmark-bti-property); fi
    cc "${marked[@]}" -c near.s gap.s
    for kind in -no-pie -pie; do
        "$INGOT" $kind --no-dynamic-linker start.o near.o gap.o far.o -o app
        arm ./app
    done
done
has "aarch64 feature: BTI" llvm-readelf-22 -n app

# One output section with several islands, whose far end calls the C library through the PLT and is called back.
printf '.section .text.gap,"ax",@nobits\n.skip 70 << 20\n.section .text.after,"ax"\nnop\n' >spacer.s
echo 'int puts(const char *), main(int); int last(void) { puts("far"); return main(0); }' >last.c
echo 'int last(void), puts(const char *); int main(int count) { return count ? last() : puts("near") < 0; }' >main.c
cc -w -c main.c spacer.s last.c
for kind in -pie -static; do
    link_c $kind -Wl,--fix-cortex-a53-843419 main.o spacer.o spacer.o spacer.o spacer.o last.o -o app
    prints $'far\nnear' arm ./app
done

# A routine at a fixed address, beyond even the reach of adrp.
"$INGOT" start.o --defsym far=0x123400000000 -o app
has "ldr.*x16" llvm-objdump-22 -d app
