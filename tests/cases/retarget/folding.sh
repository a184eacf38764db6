# shellcheck shell=bash
# An `a * b + c` that LLVM can compute gives the same bits on every CPU, and does not keep its function on the old one.
files <<'END'
--- loops.c
double steps(int from, int to) { double t = 0.1; for (int i = from; i < to; i++) t = t * 10 - 0.9; return t; }
double fill(double *p, double *end) { double t = 0.1; for (; p != end; p++) *p = t = t * 10 - 0.9; return t; }
--- main.c
#define APART __attribute__((noinline))
int printf(const char *, ...);
double steps(int, int), fill(double *, double *);
double x[203], y[203], *volatile unknown = y;
APART double by_index(int start) { return steps(start, start + 3); }
APART double by_pointer(double *start) { return fill(start, start + 3); }
APART void ramp(void) { for (int i = 0; i < 203; i++) x[i] = i * 0.1 + 0.7; }
APART void unhinted(double *restrict to, const double *from, double a, int n) {
#pragma clang loop vectorize(disable)
    for (int i = 0; i < n; i++) a += from[i];
    for (int i = 0; i < n; i++) to[i] = a * from[i] + to[i];
}
int main(int count, char **words) {
    printf("%a %a\n", by_index(count), by_pointer(unknown));
    ramp();
    unhinted(unknown, x, count, 202 + count);
    for (int i = 0; i < 203; i++) printf("%a %a\n", x[i], y[i]);
}
END
link_c -O2 -flto=thin main.c loops.c -Wl,--store-bitcode -o app
./app >expected
"$INGOT" retarget app --cpu=x86-64-v3 -o new
qemu-x86_64 -cpu max ./new | diff expected -

"$INGOT" retarget app --cpu=znver4 --time -o wide 2>report
lacks '[1-9][0-9]* +functions left' cat report
has 'functions moved' cat report
has zmm llvm-objdump-22 -d --disassemble-symbols=ramp wide
has 'vmulpd.*zmm' llvm-objdump-22 -d --disassemble-symbols=unhinted wide
lacks vfm llvm-objdump-22 -d wide
