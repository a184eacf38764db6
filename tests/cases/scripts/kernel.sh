# shellcheck shell=bash
# A higher-half kernel gets the segments of PHDRS and the load addresses of AT, on both processors.
files <<'EOF'
--- kernel.ld
ENTRY(start)
OFFSET = 0xffffffff80000000;
PHDRS { text PT_LOAD FLAGS(5); data PT_LOAD; note PT_NOTE FLAGS(4); }
SECTIONS {
    . = OFFSET + 1M;
    .text : AT(ADDR(.text) - OFFSET) { KEEP(*(.header)) *(EXCLUDE_FILE(*late.o) .text*) *late.o(.text*) } :text
    .notes : { *(.note.mine) } :text :note
    .rodata ALIGN(4K) : { *(.rodata*) } :text
    . = ALIGN(CONSTANT(COMMONPAGESIZE));
    .data : AT(ADDR(.data) - OFFSET) SUBALIGN(64) { *(.data*) . = 0x200 + ADDR(.data); } :data
    .bss : { bss_start = .; *(.bss*) }
    image_size = ABSOLUTE(.) - ADDR(.text);
    pages = MAX(1, LOG2CEIL(image_size) > 12 ? image_size >> 12 : 0);
    physical_start = start - OFFSET;
    /DISCARD/ : { *(.eh_frame*) *(.comment) }
}
--- late.c
int value = 1;
int late(void) { return value; }
--- start.c
__attribute__((section(".header"))) const int magic = 0x1BADB002;
__attribute__((section(".note.mine"))) const int note[] = {0, 0, 1};
const char name[] = "kernel";
long stack[1000];
int late(void);
int start(void) { return late() + stack[late()]; }
EOF
loads() { llvm-readelf-22 -lW "$1" | awk '$1 ~ /LOAD|NOTE/ { $2 = ""; $NF = ""; print }'; }
for target in "--target=x86_64-linux-gnu -mcmodel=kernel" --target=aarch64-linux-gnu; do
    # shellcheck disable=SC2086
    cc $target -O1 -fno-pic -c late.c start.c
    "$INGOT" --no-relax -T kernel.ld late.o start.o -o ours
    ld.lld-22 --no-relax -T kernel.ld late.o start.o -o theirs
    diff <(llvm-nm-22 -P theirs | cut -d' ' -f1,3) <(llvm-nm-22 -P ours | cut -d' ' -f1,3)
    diff <(loads theirs) <(loads ours)
    llvm-objcopy-22 -O binary theirs theirs.bin
    llvm-objcopy-22 -O binary ours ours.bin
    cmp theirs.bin ours.bin
done
