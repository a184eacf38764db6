# shellcheck shell=bash
# The PLT of a processor that has only Thumb is Thumb code, which glibc's loader can bind lazily.
files <<'EOF'
--- library.c
int twice(int x) { return 2 * x; }
int thrice(int x) { return 3 * x; }
void *address(void) { return thrice; }
--- main.c
int twice(int), thrice(int);
void *address(void);
void _start(void) {
    int (*volatile pointer)(int) = thrice;
    register int status __asm__("r0") = twice(pointer(twice(1))) != 12 || address() != pointer;
    __asm__ volatile("movs r7, #1; svc 0" : : "r"(status));
}
EOF
root=/usr/arm-linux-gnueabihf
cc --target=thumbv7em-none-eabihf -O1 -fPIC -c library.c
cc --target=thumbv7em-none-eabihf -O1 -c main.c
"$INGOT" -shared library.o -o library.so
"$INGOT" main.o ./library.so -o app
qemu-arm -L $root app
qemu-arm -L $root -E LD_BIND_NOW=1 app
has 'ldr\.w\s+pc, \[r12\]' llvm-objdump-22 -d -j .plt app

cc --target=thumbv6m-none-eabi -O1 -fPIC -c main.c
fails "$INGOT" -shared main.o -o main.so
grep -q 'needs a PLT' errors
