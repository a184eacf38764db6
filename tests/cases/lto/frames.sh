# shellcheck shell=bash
# Computed goto, setjmp, varargs, alloca and musttail keep working, whatever is inlined around them.
files <<'EOF'
--- main.c
#include <stdio.h>
int interpret(const char *), guarded(int), total(int, ...), scratch(int), even(long, int), branches(int);
int main(int count, char **words) {
    int sum = 0;
    for (int i = 0; i < 20000; i++) sum += scratch(4096 * count);
    printf("%d %d %d %d ", interpret("\1\1\2\1"), guarded(count), total(3, 1, 2, 3), sum);
    printf("%d %d", even(10000001, count), branches(count));
}
--- frames.c
#include <setjmp.h>
#include <stdarg.h>
int tiny(int), odd(long, int);
void leave(jmp_buf, int), touch(char *);
int interpret(const char *code) {
    static const void *const labels[] = {&&stop, &&add, &&twice};
    int value = 0;
    goto *labels[*code++];
add: value = tiny(value); goto *labels[*code++];
twice: value *= 2; goto *labels[*code++];
stop: return value;
}
int guarded(int x) {
    jmp_buf place;
    volatile int trips = 0;
    if (setjmp(place) < 3) leave(place, trips = tiny(trips));
    return trips + x;
}
int total(int count, ...) {
    va_list list;
    va_start(list, count);
    int sum = 0;
    while (count--) sum += tiny(va_arg(list, int));
    va_end(list);
    return sum;
}
int scratch(int size) { char *bytes = __builtin_alloca(size); touch(bytes); return *bytes; }
int even(long n, int unused) { if (!n) return 1; __attribute__((musttail)) return odd(n - 1, 0); }
int branches(int x) { asm goto("jmp %l0" :::: out); return 0; out: return tiny(x); }
--- leaves.c
#include <setjmp.h>
int even(long, int);
int tiny(int x) { return x + 1; }
void leave(jmp_buf place, int value) { longjmp(place, value); }
__attribute__((noinline)) void touch(char *bytes) { *(volatile char *)bytes = 1; }
int odd(long n, int unused) { if (!n) return 0; __attribute__((musttail)) return even(n - 1, 0); }
EOF
optimized "5 4 9 20000 0 2" main.c frames.c leaves.c
for caller in interpret guarded total; do changed "inlined tiny into $caller"; done
