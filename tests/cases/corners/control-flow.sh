# shellcheck shell=bash
# setjmp, computed goto, varargs, musttail and exceptions from a shared library cross between files.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- shared.h
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
struct Fault { virtual ~Fault() {} int code = 7; };
struct Special : Fault {};
struct Noisy { ~Noisy() { printf("~"); } };
void raise_special(), guarded(), leap(jmp_buf);
int sum(int, ...), run(const char *), even(long), odd(long);
--- library.cpp
#include "shared.h"
void raise_special() { Noisy noisy; throw Special(); }
--- a.cpp
#include "shared.h"
int even(long n) { if (!n) return 1; [[clang::musttail]] return odd(n - 1); }
int main(int count, char **) {
    jmp_buf place;
    volatile int rounds = 0;
    if (setjmp(place) < 1 || rounds < 3) { rounds = rounds + 1; leap(place); }
    try { guarded(); } catch (Fault &fault) { printf("%d %d ", fault.code, !!dynamic_cast<Special *>(&fault)); }
    printf("%d %d %d %d", rounds, sum(3, 1, 2, 3), run("\0\0\1\2"), even(5000000L * count));
}
--- b.cpp
#include "shared.h"
void leap(jmp_buf place) { longjmp(place, 1); }
void guarded() { Noisy noisy; raise_special(); }
int odd(long n) { if (!n) return 0; [[clang::musttail]] return even(n - 1); }
int sum(int count, ...) { va_list list; va_start(list, count); int total = 0; while (count--) total += va_arg(list, int); return total; }
int run(const char *code) {
    static void *const labels[] = {&&add, &&twice, &&done};
    int value = 0;
    goto *labels[*code++];
add: value++; goto *labels[*code++];
twice: value *= 2; goto *labels[*code++];
done: return value;
}
EOF
link_cxx -O2 -flto -fPIC -shared library.cpp -o library.so
libraries=(./library.so)
check() { prints "~~7 1 3 6 4 1" ./app; }
mixed check a.cpp b.cpp
