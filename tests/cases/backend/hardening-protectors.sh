# shellcheck shell=bash
# At each level, stack protectors and _FORTIFY_SOURCE stop every overrun that they stop in libLLVM's code.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- victims.c
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#define F __attribute__((noinline)) long
// Damages any guard between the address and the caller's frame.
long overrun(void *);
void leave(void) __attribute__((noreturn));
extern volatile long one, many;
F chars(void) { char a[16]; return overrun(a); }
F few_chars(void) { char a[4]; return overrun(a); }
F ints(void) { int a[16]; return overrun(a); }
F member(void) { struct { long n; struct { char a[8]; } inner; } s; return overrun(s.inner.a); }
F in_union(void) { union { long n[2]; char a[16]; } u; return overrun(u.a); }
F scalar(void) { long n; return overrun(&n); }
void *volatile escaped;
F stored(void) { long n; escaped = &n; return overrun(escaped); }
F chosen(void) { long a, b; return overrun(one ? &a : &b); }
F variable(void) { char a[one * 16]; return overrun(a); }
F allocated(void) { return overrun(__builtin_alloca(24)); }
F aligned(void) { _Alignas(64) char a[16]; return overrun(a); }
F early_exit(void) { if (!one) return 0; char a[16]; return overrun(a); }
F two_scopes(void) { if (!one) { long n; return overrun(&n); } else { char a[8]; return overrun(a); } }
F next(void) { return one; }
F then_tail(void) { { char a[16]; overrun(a); } return next(); }
F then_must_tail(void) { char a[16]; overrun(a); __attribute__((musttail)) return next(); }
F then_throws(void) { char a[16]; overrun(a); leave(); }
F listed(int n, ...) { va_list list; va_start(list, n); return overrun(&list); }
F variadic(void) { return listed(0); }
long helper(void);
F inlined(void) { return helper() + 1; }
F (*const victims[])(void) = {chars, few_chars, ints, member, in_union, scalar, stored, chosen, variable, allocated, aligned,
    early_exit, two_scopes, then_tail, then_must_tail, then_throws, variadic, inlined, 0};
--- helper.c
#include <stdio.h>
#include <string.h>
long overrun(void *);
long helper(void) { char a[16]; return overrun(a); }
extern volatile long many;
extern char text[];
void copy(char *to) { memcpy(to, text, many); }
void fill(char *to, long size) { memset(to, 1, size); }
--- fortified.c
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define F __attribute__((noinline)) long
extern volatile long one, many;
extern void *volatile escaped;
void copy(char *), fill(char *, long);
char text[64] = "twenty-three characters";
struct { char small[8], rest[64]; } pair;
char small[8], other[9];
F direct(void) { memcpy(small, text, many); return 0; }
F string(void) { strcpy(pair.small, text); return 0; }
F format(void) { return sprintf(small, "%s%ld", text, one); }
F heap(void) { char *p = escaped = malloc(one * 20); memcpy(p, text, many); return 0; }
F across_files(void) { copy(small); return 0; }
F across_at_offset(void) { fill(other + 4, one * 6); return 0; }
F across_on_stack(void) { char a[20]; escaped = a; copy(a); return 0; }
F across_on_heap(void) { char *p = malloc(20); escaped = p; copy(p); return 0; }
F across_dynamic(void) { char *p = malloc(one * 20); escaped = p; copy(p); return 0; }
F across_either(void) { copy(one ? small : other); return 0; }
F (*const victims[])(void) = {direct, string, format, heap, across_files, across_at_offset, across_on_stack, across_on_heap,
    across_dynamic, across_either, 0};
void *volatile escaped;
--- main.c
// Prints the number of each victim that is stopped.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
extern long (*const victims[])(void), __stack_chk_guard;
volatile long one = 1, many = 24;
static char *top;
long overrun(void *start) {
#ifdef __x86_64__
    long guard = *(long __seg_fs *)0x28;
#else
    long guard = __stack_chk_guard;
#endif
    int count = 0;
    for (long *at = (long *)((long)start + 7 & -8); (char *)at < top; at++)
        if (*at == guard) *at = 0, count++;
    if (!count) _exit(0);
    return 0;
}
void leave(void) { _exit(0); }
static void stopped(int signal) { _exit(9); }
int main(void) {
    signal(SIGABRT, stopped);
    for (int at = 0, status; victims[at]; at++) {
        if (!fork()) {
            close(2);
            top = __builtin_alloca(one);
            victims[at]();
            _exit(0);
        }
        wait(&status);
        if (status == 9 << 8) dprintf(1, "%d\n", at);
    }
}
END

# as_safe ARGUMENT...
as_safe() {
    cc -w -flto=thin -fexceptions -c "$@" helper.c
    link_by llvm cc "${1%.c}.o" helper.o main.o -o theirs
    # A function that still asks for the size of an object goes to libLLVM.
    if [ "$1" = fortified.c ]; then link=partly_ours; else link=ours; fi
    $link cc "${1%.c}.o" helper.o main.o -o app
    run ./theirs >expected
    run ./app >actual
    [ -s expected ]
    if grep -vxFf actual expected; then false; fi
}
check() {
    cc -w -c main.c
    as_safe victims.c -O2 -fstack-protector
    as_safe victims.c -O2 -fstack-protector --param ssp-buffer-size=4
    as_safe victims.c -O2 -fstack-protector-strong
    as_safe victims.c -O0 -fstack-protector-strong
    as_safe victims.c -Os -fstack-protector-all -fno-omit-frame-pointer
    as_safe fortified.c -O2 -D_FORTIFY_SOURCE=2
    as_safe fortified.c -O2 -D_FORTIFY_SOURCE=3
}
on_both_targets check
