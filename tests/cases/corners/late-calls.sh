# shellcheck shell=bash
# Calls that code generation invents reach definitions in bitcode, in native objects and in archives.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- a.c
struct big { char bytes[4000]; } from = {{7}}, to;
volatile unsigned __int128 dividend = 84, divisor = 2;
volatile unsigned long length = 100;
extern volatile int calls;
__attribute__((noinline)) void copy(struct big *a, struct big *b) { __builtin_memcpy(a, b, length); }
struct big *volatile pointers[] = {&to, &from};
__attribute__((noinline)) void smash(void) { volatile char buffer[16]; for (int i = 0; i < length; i++) buffer[i] = 1; }
int main(void) {
    copy(pointers[0], pointers[1]);
    if (__builtin_memcmp(pointers[0], pointers[1], length) != 0 || dividend / divisor != 42 || calls != 7) return 1;
    smash();
    return 2;
}
--- b.c
#include <unistd.h>
#define OWN __attribute__((no_builtin))
volatile int calls;
OWN void *memcpy(void *to, const void *from, size_t size) {
    for (calls |= 1; size--;) ((char *)to)[size] = ((const char *)from)[size];
    return to;
}
OWN int bcmp(const void *a, const void *b, size_t size) {
    for (calls |= 2; size--;) if (((const char *)a)[size] != ((const char *)b)[size]) return 1;
    return 0;
}
unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { calls |= 4; return (unsigned)a / (unsigned)b; }
void __stack_chk_fail(void) { _exit(0); }
EOF
mixed ./app a.c b.c -fstack-protector-strong
for library in no-lto thin full; do
    llvm-ar-22 rc lib$library.a second-$library.o
    link_c first-thin.o lib$library.a -o app && ./app
    link_c lib$library.a first-full.o -o app && ./app
done
