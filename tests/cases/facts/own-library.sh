# shellcheck shell=bash
# A library function that the program defines or wraps does what the program says, not what LLVM knows of it.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

for heap in -fno-lto -fPIE; do
    program allocator$heap '3 48 1' <<END
--- heap.c $heap
static _Alignas(16) char arena[1 << 20];
unsigned long used, blocks;
void *malloc(unsigned long size) { blocks++; used += (size + 15) & -16ul; return arena + used - ((size + 15) & -16ul); }
void free(void *block) {}
--- make.c
void *malloc(unsigned long);
__attribute__((noinline)) static void *get(unsigned long size) { return malloc(size); }
__attribute__((noinline)) void *make(unsigned long size) { return get(size); }
--- main.c
int printf(const char *, ...);
unsigned long small(void);
void *make(unsigned long), *volatile kept[3];
extern unsigned long used, blocks;
int main(void) {
    unsigned long start = used;
    blocks = 0;
    for (int i = 0; i < 3; i++) kept[i] = make(small());
    printf("%lu %lu %d", blocks, used - start, kept[0] != kept[2]);
}
--- small.c
unsigned long small(void) { return 8; }
END
done

program wrapped-allocator 1 -Wl,--wrap=malloc <<'END'
--- pair.c
#include <stdlib.h>
void *get(void) { return malloc(8); }
void put(void *block) { free(block); }
--- main.c
int printf(const char *, ...), blocks;
void *get(void), put(void *), *__real_malloc(unsigned long);
void *__wrap_malloc(unsigned long size) { blocks++; return __real_malloc(size); }
int main(void) { blocks = 0; put(get()); printf("%d", blocks); }
END

program math 2 <<'END'
--- own.c -fno-builtin
long uses;
double tgamma(double x) { uses++; return x; }
--- user.c
double tgamma(double);
__attribute__((noinline)) double curve(double x) { return tgamma(x) + 1; }
--- main.c
int printf(const char *, ...);
double curve(double), half(void);
extern long uses;
volatile double sink;
int main(void) { uses = 0; sink = curve(half()); sink = curve(half()); printf("%ld", uses); }
--- half.c
volatile double point_five = 0.5;
double half(void) { return point_five; }
END

# These calls are intrinsics in the bitcode.
for name in memcpy __wrap_memcpy; do
    wrapped=memcpy
    if [ $name = memcpy ]; then wrapped=nothing; fi
    program $name 2 -Wl,--wrap=$wrapped <<END
--- own.c -fno-builtin
long copies;
void *$name(void *to, const void *from, unsigned long n) {
    copies++;
    while (n--) ((char *)to)[n] = ((const char *)from)[n];
    return to;
}
--- copy.c
void copy(char *to, const char *from, long n) { __builtin_memcpy(to, from, n); }
--- main.c
int printf(const char *, ...);
void copy(char *, const char *, long);
extern long copies;
volatile long three = 3;
char text[9];
int main(void) { copies = 0; copy(text, "abc", three); copy(text + 3, "def", three); printf("%ld", copies); return text[9 - three]; }
END
done

# LLVM would call `puts` instead, once it sees the text.
program printing '[hello]' <<'END'
--- own.c -fno-builtin
long write(int, const void *, unsigned long);
int printf(const char *text, ...) { write(1, "[", 1); write(1, text, 5); return write(1, "]", 1); }
--- say.c
int printf(const char *, ...);
void say(const char *text) { printf(text); }
--- main.c
void say(const char *);
int main(void) { say("hello\n"); }
END

# Nor may it call the program's own `puts` or `bcmp` where the source does not.
program invented 'hello
0 1' -Wl,--wrap=puts <<'END'
--- say.c
int printf(const char *, ...), memcmp(const void *, const void *, unsigned long);
void say(const char *text) { printf(text); }
int order(const void *a, const void *b, unsigned long n) { return memcmp(a, b, n); }
--- own.c
int lines, order(const void *, const void *, unsigned long);
int __wrap_puts(const char *text) { return ++lines; }
__attribute__((noinline)) int bcmp(const void *a, const void *b, unsigned long n) { return order(a, b, n) != 0; }
--- main.c
void say(const char *);
int printf(const char *, ...), bcmp(const void *, const void *, unsigned long);
extern int lines;
int main(int n, char **v) { say("hello\n"); printf("%d %d", lines, bcmp(*v, "xyz", n + 1) != 0); }
END

# The library's `new[]` calls the program's `new`.
program operator-family '1 0' <<'END'
--- own.cpp
#include <cstdlib>
int live;
void *operator new(size_t size) { live++; return malloc(size); }
void operator delete(void *block) noexcept { live--; free(block); }
--- pair.cpp
int *get() { return new int[2]; }
void put(int *pair) { delete[] pair; }
--- main.cpp
extern "C" int printf(const char *, ...);
extern int live;
int *get(), *volatile kept;
void put(int *);
int main() { live = 0; kept = get(); int held = live; put(kept); printf("%d %d", held, live); }
END

ORDER='int order(const void *a, const void *b, unsigned long n) {
    const unsigned char *x = a, *y = b;
    while (n && *x == *y) n--, x++, y++;
    return n ? *x - *y : 0;
}'
for twin in "$ORDER ${ORDER/order/bcmp}" "${ORDER/order/bcmp} __typeof(bcmp) order __attribute__((alias(\"bcmp\")));"; do
    program "twin-${#twin}" '1 0 0' <<END
--- own.c -ffreestanding
$twin
--- main.c
int printf(const char *, ...), order(const void *, const void *, unsigned long);
const char *volatile words[] = {"able", "acre"};
volatile int length = 4;
int main(void) {
    printf("%d %d ", order(words[0], words[1], 4) < 0, order(words[1], words[0], 4) < 0);
    printf("%d", order(words[0], words[0], length));
}
END
done
