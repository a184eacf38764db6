# shellcheck shell=bash
# The linker defines the usual bounds of the image, and gives commons their largest size and alignment.
cat >main.c <<'EOF'
#include <stdio.h>
#include <string.h>
extern char __ehdr_start[], etext[], edata[], __bss_start[], end[];
char buffer[4]; int settled;
int main(void) {
    char *volatile at = buffer;
    printf("%.3s %d %d %d", __ehdr_start + 1, (char *)main < etext && etext < edata && edata <= __bss_start,
        __bss_start <= at && at + 4096 <= end && (long)at % 512 == 0, settled);
}
EOF
echo 'char buffer[4096] __attribute__((aligned(512))); int settled = 9;' >other.c
cc -fcommon -c main.c other.c
for kind in -pie -no-pie -static; do
    link_c $kind main.o other.o -o app
    prints "ELF 1 1 9" ./app
done
