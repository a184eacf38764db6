# shellcheck shell=bash
# What one file's declaration promises holds for that file alone, whichever comes first.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

program finite-math '5 1 0' <<'END'
--- quick.c -ffast-math
double atof(const char *), strtod(const char *, char **);
__attribute__((noinline)) double twice(const char *text) { return 2 * strtod(text, 0); }
--- exact.c
double strtod(const char *, char **);
const char *same(const char *);
__attribute__((noinline)) int is_number(const char *text) { double x = strtod(same(text), 0); return x == x; }
--- main.c
int printf(const char *, ...), is_number(const char *);
double twice(const char *);
const char *same(const char *text) { return text; }
const char *volatile texts[] = {"2.5", "nan"};
int main(void) { printf("%g %d %d", twice(texts[0]), is_number(texts[0]), is_number(texts[1])); }
END

program finite-definition 0 <<'END'
--- quick.c -ffast-math
__attribute__((noinline)) double sample(const double *samples, int i) { return samples[i]; }
--- main.c
int printf(const char *, ...), zero(void);
double sample(const double *, int), samples[] = {0.0 / 0.0}, *volatile source = samples;
int main(void) { double x = sample(source, zero()); printf("%d", x == x); }
--- zero.c
int zero(void) { return 0; }
END

program errno '1 1' <<'END'
--- quick.c -fno-math-errno
double acosh(double);
__attribute__((noinline)) double angle(double x) { return acosh(x); }
--- main.c
#include <errno.h>
#include <math.h>
#include <stdio.h>
double angle(double), half(void);
volatile double one = 1;
int main(void) { errno = 0; acosh(half() * one); int failed = errno == EDOM; printf("%d %d", failed, angle(one) == 0); }
--- half.c
double half(void) { return 0.5; }
END

program reference '3 -1' <<'END'
--- user.rs
#![no_std]
unsafe extern "C" { fn peek(cell: &i32) -> i32; }
#[unsafe(no_mangle)] #[inline(never)] pub extern "C" fn three() -> i32 { unsafe { peek(&3) } }
--- main.c
int printf(const char *, ...), peek(const int *), three(void), yes(void);
int cell = 9;
volatile int wants_cell;
__attribute__((noinline)) int maybe(int wanted) { int *p = 0; if (wanted) { printf("!"); p = &cell; } return peek(p) * yes(); }
int main(void) { printf("%d %d", three(), maybe(wants_cell)); }
--- yes.c
int yes(void) { return 1; }
--- peek.c -fno-lto
int peek(const int *cell) { return cell ? *cell : -1; }
END

program non-null 'none' <<'END'
--- sure.c
__attribute__((returns_nonnull)) char *find(int);
__attribute__((noinline)) int first(void) { return *find(1); }
--- main.c
int printf(const char *, ...), first(void), zero(void);
char *find(int);
int main(void) { printf(first() && !find(zero()) ? "none" : "some"); }
--- zero.c
int zero(void) { return 0; }
--- find.c -fno-lto
char *find(int key) { return key ? "x" : 0; }
END

# The reader's compiler infers that it reads no memory.
for owner in -fno-lto -fPIE; do
    program view$owner '1 2 3' <<END
--- view.c
extern const int generation;
__attribute__((noinline)) static int fetch(void) { return generation; }
__attribute__((noinline)) int current(void) { return fetch(); }
--- main.c
int printf(const char *, ...), current(void);
void advance(void);
int look(void) { return current(); }
int main(void) { int a = look(); advance(); int b = look(); advance(); printf("%d %d %d", a, b, look()); }
--- owner.c $owner
int generation = 1;
void advance(void) { generation++; }
END
done

program alignment 1 <<'END'
--- words.c
extern _Alignas(16) long odd[4];
int is_there(void) { long *volatile p = odd; return p != 0; }
--- main.c
extern char odd[];
int printf(const char *, ...), is_there(void);
long low_bits(void *);
int main(void) { printf("%ld", low_bits(odd) * is_there()); }
--- bits.c
long low_bits(void *p) { return (long)p & 15; }
--- odd.s
.data
.balign 16
.byte 0
.globl odd
odd: .zero 32
.size odd, 32
.section .note.GNU-stack,"",@progbits
END
