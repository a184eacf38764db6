# shellcheck shell=bash
# With -frwpi, code reaches its variables from r9, wherever they have been copied to.
files <<'EOF'
--- count.c
int first = 3, second = 4;
int count(void) { return 10 * first + second; }
--- start.c
int count(void);
extern int data_start[];
void _start(void) {
    int copy[2] = {data_start[0] + 2, data_start[1] + 2};
    __asm__ volatile("mov r9, %0; bl count; subs r0, #56; movs r7, #1; svc 0" : : "r"(copy) : "memory");
}
--- image.ld
SECTIONS { .text 0x10000 : { *(.text*) } .ARM.exidx : { *(.ARM.exidx*) } .data 0x234560 : { data_start = .; *(.data*) } }
EOF
for target in armv7a thumbv7m thumbv6m; do
    cc --target=$target-none-eabi -O1 -g -frwpi -c count.c
    cc --target=$target-none-eabi -O1 -c start.c
    "$INGOT" -T image.ld start.o count.o -o app
    qemu-arm -cpu cortex-a8 app
done
