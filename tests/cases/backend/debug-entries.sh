# shellcheck shell=bash
# gdb finds labels, variadic signatures and template arguments as in libLLVM's code, and arguments at a function's first byte.
# shellcheck source=tests/cases/backend/debugger.bash
source "$TESTS/cases/backend/debugger.bash"
files <<'END'
--- entries.cpp
int target = 41;
template <int *P> int through() { return *P + 1; }
int variadic(int count, ...) { return count; }
int main() {
    int n = variadic(1, 2.5f);
again:
    if (++n < 3) goto again;
    return through<&target>() != 42;
}
--- arguments.c
#define F __attribute__((noinline))
extern volatile int one;
void stop(void);
F long swapped(long a, long b, double c, long d, long e, long f, long g, long h, long i, long last) {
    stop();
    return one << b | a / d | (long)c + e + f + g + h + i + last;
}
F int variadic(int count, ...) {
    __builtin_va_list list;
    __builtin_va_start(list, count);
    stop();
    return count + __builtin_va_arg(list, int);
}
int main(void) {
    long n = one;
    return swapped(n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6, n + 7, n + 8, n + 9) + variadic(n + 10, 0) == 0;
}
END

entries() {
    debug "./$1" -ex 'break main:again' -ex 'tbreak through<&target>' -ex continue -ex 'print n' -ex continue -ex 'print n' \
        -ex continue -ex 'print P == &target' -ex 'ptype variadic' | grep -E '^\$|^type|^[0-9]+\s'
}

check() {
    link_by llvm cxx -g entries.cpp -o theirs
    entries theirs >expected
    has '^.3 = true' cat expected
    has 'int \(int, \.\.\.\)' cat expected
    ours cxx -g entries.cpp -o app
    llvm-dwarfdump-22 --verify --quiet app
    entries app | diff expected -

    cc -c "$TESTS/cases/backend/sources/stops.c"
    ours cc -O2 -g arguments.c stops.o -o app
    debug ./app -ex 'break *swapped' -ex 'break *variadic' -ex continue -ex stepi -ex frame -ex continue >log
    prints 2 grep -c '^\(Breakpoint 1,\|#0\).* (a=1, b=2, c=3, d=4, e=5, f=6, g=7, h=8, i=9, last=10)' log
    has 'variadic \(count=11\)' cat log
}
on_both_targets check
