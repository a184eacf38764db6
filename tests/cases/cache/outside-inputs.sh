# shellcheck shell=bash
# What lies outside the bitcode still reaches a cached link: included files, native users and warnings.
files <<'END'
--- module.c
__asm__(".section .rodata\n.globl blob\nblob: .incbin \"blob.txt\"\n.byte 0");
--- inline.c
int number(void) { int n; __asm__(".include \"number.s\"" : "=a"(n)); return n; }
--- main.c
int printf(const char *, ...), number(void);
extern char blob[];
int spare(void) { return 5; }
int main(void) { printf("%s %d\n", blob, number()); }
--- native.c
int printf(const char *, ...), spare(void);
__attribute__((constructor)) static void first(void) { printf("%d ", spare()); }
--- noisy.c
__attribute__((warning("do not call this"), noinline)) void risky(void) { __asm__ volatile(""); }
int main(void) { risky(); }
END
set_files() { printf %s "$1" >blob.txt && echo "mov \$$2, %eax" >number.s; }
set_files old 1
cc -O2 -flto -c module.c inline.c main.c noisy.c
link_c module.o inline.o main.o -o app
prints 'old 1' ./app
set_files new 2
link_c module.o inline.o main.o -o app
prints 'new 2' ./app

cc -c native.c
link_c module.o inline.o main.o native.o -o app
prints '5 new 2' ./app

for _ in cold warm; do
    link_c noisy.o -o app 2>warnings
    has 'do not call this' cat warnings
done

# Old bitcode is upgraded once.
echo 'int main(void) { return 0; }' | clang-14 -O2 -flto -xc -c - -o old.o
link_c old.o -o app
link_c old.o -Wl,--time,--save-temps -o app 2>report
has 'upgrades of old bitcode reused' cat report
lacks libLLVM cat report
./app
