# shellcheck shell=bash
# A relocation that cannot work is reported with its symbol, its place and the remedy.
echo 'int value; int *address(void) { return &value; } int main(void) { return *address(); }' >main.c
cc -fno-pic -O1 -c main.c
fails link_c -pie main.o -o app
grep -q "R_X86_64_32 against value cannot be used in a PIE" errors
grep -q "referenced by main.o, in address" errors
fails link_c -shared main.o -o app
grep -q "recompile with -fPIC" errors

echo 'char before[3ul << 30];' >huge.c
fails link_c -no-pie huge.c main.o -o app
grep -q "against value is out of range" errors

echo '__thread int value;' >tls.c
echo 'extern int value; int main(void) { return value; }' >user.c
fails link_c user.c tls.c -o app
grep -q "value is thread-local in one file and not in another" errors

printf '.section .rodata\n.globl self\nself: .quad self\n' >text.s
echo 'extern void *const self; int main(void) { return self != &self; }' >check.c
fails link_c check.c text.s -o app
grep -q "read-only section" errors
link_c check.c text.s -Wl,-z,notext -o app
./app
