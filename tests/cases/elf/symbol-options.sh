# shellcheck shell=bash
# --wrap, --defsym and -e rebind names.
cat >main.c <<'EOF'
#include <stdio.h>
int get(void), alias(void); extern int second; extern char constant[];
int main(void) { printf("%d %d %d %lx", get(), alias(), second, (long)constant); }
EOF
echo 'int get(void) { return 1; } int five(void) { return 5; } int pair[2] = {7, 8};' >get.c
echo 'int __real_get(void); int __wrap_get(void) { return __real_get() + 10; }' >wrap.c
cc -fPIC -ffunction-sections -c main.c get.c wrap.c
llvm-ar-22 rc libparts.a wrap.o get.o
link_c main.o libparts.a -Wl,--gc-sections,--wrap=get,--defsym=alias=five,--defsym=second=pair+4,--defsym=constant=0x1234 -o app
prints "11 5 8 1234" ./app

cat >start.s <<'EOF'
.globl begin
begin: mov $60, %eax; xor %edi, %edi; syscall
EOF
cc -c start.s
"$INGOT" -e begin --image-base=0x10000000 start.o -o app
./app
has '^0+1000.... T begin' llvm-nm-22 app
