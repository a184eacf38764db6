# shellcheck shell=bash
# A missing, foreign or truncated input is named with its cause.
rejects() { fails "$INGOT" "${@:2}" && grep -Fq -- "$1" errors; }
echo 'int main(void) { return 0; }' >main.c
rejects "cannot open absent.o" absent.o -lnothing
grep -q "cannot find library -lnothing" errors

for lto in -fno-lto -flto; do
    cc --target=aarch64-linux-gnu $lto -c main.c -o arm.o
    rejects "but the link is for x86-64" -m elf_x86_64 arm.o
    cc $lto -c main.c
    head -c 300 main.o >cut.o
    rejects "cut.o is truncated or damaged" cut.o
done
cc -m32 -c main.c -o old.o && llvm-ar-22 rc libold.a old.o
rejects "libold.a(old.o) is for i386" libold.a
head -c 300 libold.a >libcut.a
rejects "libcut.a is truncated or damaged" libcut.a
cc --target=x86_64-apple-macos -c main.c -o mac.o
rejects "mac.o is a Mach-O file" mac.o
gcc -flto -c main.c -o slim.o
rejects "slim.o holds GCC's LTO code" slim.o
gcc -flto -ffat-lto-objects -c main.c -o fat.o
link_c fat.o -o app
./app

rejects "main.c:1: \`int\` is not a supported linker script command" main.c
echo 'INPUT(libloop.so)' >libloop.so
rejects "includes itself" libloop.so
llvm-ar-22 rc --thin libthin.a fat.o && rm fat.o
rejects "named by libthin.a" libthin.a
