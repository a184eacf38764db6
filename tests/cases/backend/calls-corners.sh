# shellcheck shell=bash
# What a call promises beyond its values: an aligned stack, private copies, the registers that survive, and tail calls.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- other.c
#include <stdarg.h>
#include <stdlib.h>
struct big { long words[40]; };
// It overwrites all that the ABI allows, which on AArch64 includes the upper halves of the saved vectors.
void hostile(void) {
    if ((long)__builtin_frame_address(0) % 16) abort();
#ifdef __x86_64__
    asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15; pcmpeqd %xmm\\n,%xmm\\n; .endr\n"
                 ".irp r,rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11; mov $-1,%\\r; .endr");
#else
    asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18; mov x\\n,-1; .endr\n"
                 ".irp n,0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31; dup v\\n\\().2d,x0; .endr\n"
                 ".irp n,8,9,10,11,12,13,14,15; mov v\\n\\().d[1],x0; .endr");
#endif
}
long spoil(struct big big, long a, long b, long c, long d, long e, long f, long g, long h, long last) {
    long sum = big.words[39] + a + b + c + d + e + f + g + h + last;
    *(volatile long *)&big.words[39] = *(volatile long *)&last = 0;
    hostile();
    return sum;
}
double without_prototype(int n, double x) { return n * x; }
double third(int n, ...) { va_list list; va_start(list, n); va_arg(list, double), va_arg(list, long); return va_arg(list, double); }
struct big filled(long n) { hostile(); return (struct big){{[0] = n, [39] = -n}}; }
// The bits above a narrow value are undefined in a result.
long dirty(void) { return 0x1234567812345601; }
long peek(long *address) { volatile char room[256] = {0}; return *address + room[0]; }
--- main.c
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define F __attribute__((noinline))
struct big { long words[40]; };
typedef long longs __attribute__((vector_size(16)));
void hostile(void);
long spoil(struct big, long, long, long, long, long, long, long, long, long), peek(long *);
double without_prototype(), third(int, ...);
struct big filled(long);
_Bool dirty_flag(void) asm("dirty");
volatile long one = 1;
volatile longs vectors[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
__thread long own = 5;

F long survive(void) {
    longs a = vectors[0], b = vectors[1];
    double x = one * 0.5;
    long n = one;
    for (int round = 0; round < 3 * one; round++) { hostile(); a += b; x += own; }
    return a[0] * 100 + a[1] + x * 2 + n;
}
F long twice(struct big big, long n) { return spoil(big, n, n, n, n, n, n, n, n, n) + spoil(big, n, n, n, n, n, n, n, n, n); }
F long forward(struct big big, long a, long b, long c, long d, long e, long f, long g, long h, long i) {
    return spoil(big, i, a, b, c, d, e, f, g, h * 2);
}
F long below_dynamic(struct big big) {
    volatile char bytes[one * 23];
    bytes[0] = 3;
    return spoil(big, 1, 1, 1, 1, 1, 1, 1, 1, 1) + bytes[0];
}
F struct big relay(long n) { return filled(n + 1); }
F long own_address(long n) { return peek(&n); }
F long stack_address(long a, long b, long c, long d, long e, long f, long g, long h, long i) { return peek(&i); }
F long widened(void) { return dirty_flag(); }
F int print(char *to, const char *format, ...) { va_list list; va_start(list, format); return vsprintf(to, format, list); }
F long pong(long, long, double);
long (*volatile next)(long, long, double) = pong;
F long ping(long n, long sum, double x) { if (!n) return sum + x; hostile(); __attribute__((musttail)) return next(n - 1, sum + 1, x); }
F long pong(long n, long sum, double x) { __attribute__((musttail)) return ping(n, sum, x + 1); }
F long forks(long n) {
    long kept = n * one, status = 0;
    if (!vfork()) { long other = one * 7; hostile(); _exit(other); }
    wait((int *)&status);
    return kept + WEXITSTATUS(status);
}

int main(void) {
    struct big big = {{[39] = one * 10}};
    char text[99];
    assert(survive() == 1046);
    assert(twice(big, one) == 38 && big.words[39] == 10);
    assert(forward(big, one, 2, 3, 4, 5, 6, 7, 8 * one, 9) == 63);
    assert(below_dynamic(big) == 22);
    assert(relay(one).words[39] == -2);
    assert(own_address(one) + stack_address(one, one, one, one, one, one, one, one, one) == 2);
    assert(widened() == 1);
    assert(without_prototype(3, one * 1.5f) == 4.5 && third(0, 1.0, one, one * 2.5) == 2.5);
    print(text, "%g %g %g %g %g %g %g %g %g %d %d %d %d %d %d %s", 1., 2., 3., 4., 5., 6., 7., 8., 9., 1, 2, 3, 4, 5, 6, "end");
    assert(!strcmp(text, "1 2 3 4 5 6 7 8 9 1 2 3 4 5 6 end"));
    assert(ping(one * 600000, 0, 0) == 1200000);
    assert(forks(one * 3) == 10);
    puts("done");
}
END
check() {
    cc -c other.c
    for flags in -O0 '-O2 -fomit-frame-pointer' '-Os -fno-pic -no-pie -fstack-protector-all'; do
        # shellcheck disable=SC2086
        ours cc -w $flags main.c other.o -o app
        prints 'done' run ./app
    done
}
on_both_targets check
