# shellcheck shell=bash
# The loop passes that -flto=thin leaves to the link reach the loops that need them.
files <<'END'
--- loops.c
extern double signal[4096];
extern int count, factor;
__attribute__((noinline)) void carry(void) {
  for (int i = 1; i < 4096; i++) signal[i] = signal[i] * 0.25 + signal[i - 1] * 0.5;
}
__attribute__((noinline)) double sum(const double *values, int length) {
  double total = 0;
  for (int i = 0; i < length; i++) total += values[i];
  return total;
}
__attribute__((noinline)) void add(int *to, const int *from) {
  for (int i = 0; i < count; i++) to[i] += from[i] * factor;
}
__attribute__((noinline)) void seldom(int *values, int length) {
  for (int i = 0; i < length; i++) values[i] ^= 5;
}
--- main.c
#include <stdio.h>
double signal[4096], sum(const double *, int);
int count, factor, values[2][100];
void carry(void), add(int *, const int *), seldom(int *, int);
int main(int words, char **text) {
  count = 99 * words, factor = 2 + words, values[1][7] = 4, signal[0] = 64;
  carry();
  add(values[words - 1], values[words]);
  if (__builtin_expect(words > 5, 0)) seldom(values[0], words * 9);
  printf("%g %d\n", sum(signal, 2 + words), values[0][7]);
}
END
optimized '112 12' loops.c main.c
remarks() { cc -O2 -gline-tables-only -flto=thin --ld-path="$INGOT" -Rpass=. loops.c main.c -o app 2>&1; }
code() { llvm-objdump-22 -d --disassemble-symbols="$1" app; }

# The value that one iteration stores stays in a register for the next.
loads=$(code carry | grep -cE 'movsd\s+.*\(.*\), %xmm')
stores=$(code carry | grep -cE 'movsd\s+%xmm.*, .*\(')
[ "$loads" -lt $((2 * stores + 3)) ]
[ "$(code sum | grep -c addsd)" -gt 4 ]
# No pointer can reach the bound of this loop, though it is in another file.
has 'loops.c:12:3: vectorized loop' remarks
has 'loops.c:15:3: vectorized loop' remarks
