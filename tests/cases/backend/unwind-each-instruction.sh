# shellcheck shell=bash
# The unwind tables are right at every instruction of each form of frame, as profilers and crash handlers need.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- frames.c
#include <stdarg.h>
#include <stdio.h>
#define F __attribute__((noinline, section("stepped"))) long
long step_through(long (*)(long), long);
volatile long cell[32];
volatile double real[12];
struct big { long words[40]; };

F leaf(long n) { return n * 3 + cell[0]; }
F touch(volatile char *p, long n) { p[n] = n; return p[n]; }
F red_zone(long n) { volatile long a[8]; a[n] = n; return a[n]; }
F large_leaf(long n) { volatile long a[80]; a[n] = n; return a[n]; }
F one_call(long n) { return leaf(n) + 1; }
#define EACH(do) do(1) do(2) do(3) do(4) do(5) do(6) do(7) do(8) do(9) do(10) do(11)
#define READ(i) long a##i = cell[i], b##i = cell[i + 12]; double d##i = real[i];
#define WRITE(i) cell[i] = a##i; cell[i + 12] = b##i; real[i] = d##i;
F busy_leaf(long n) { EACH(READ) EACH(WRITE) return n; }
F all_saved(long n) { EACH(READ) n = leaf(n); EACH(WRITE) return n; }
F one_float(long n) { READ(1) n = leaf(n); real[1] = d1; return n; }
F early_exit(long n) { if (n != 1) return 7; READ(1) READ(2) n += leaf(n); WRITE(1) WRITE(2) return n; }
F two_frames(long n) { if (n == 0) return leaf(n) + n; if (n == 1) return n; return one_call(n) * n; }
F tail(long n) { if (n == 0) return leaf(n); long a = leaf(n); if (n == 1) return one_call(a + n); return a; }
long (*volatile pointer)(long) = leaf;
F tail_by_pointer(long n) { long (*next)(long) = pointer; EACH(READ) leaf(n); EACH(WRITE) return next(n); }
F must_tail(long n) { char a[40]; n = touch(a, n); __attribute__((musttail)) return leaf(n); }
F pages(long n) { char a[9000]; return touch(a, n) + n; }
F many_pages(long n) { char a[70000]; return n ? touch(a, n) + n : 0; }
F dynamic(long n) { if (!n) return 0; char a[n * 5000]; return touch(a, n) + n; }
F dynamic_loop(long n) { long sum = 0; for (long i = 1; i <= n; i++) { char a[i * 16]; sum += touch(a, i); } return sum; }
F dynamic_saved(long n) { EACH(READ) n = touch(__builtin_alloca(n + 9), n); EACH(WRITE) return n; }
F aligned(long n) { _Alignas(256) char a[300]; return touch(a, n) + n + (long)a % 256; }
F variadic(long n, ...) { va_list list; va_start(list, n); while (n--) cell[31] = va_arg(list, long); return cell[31]; }
F on_stack(long n) { return variadic(n + 8, n, n, n, n, n, n, n, n, n, n, 1.5) + n; }
F take(struct big big, long n) { return touch((char *)big.words, n); }
F by_value(long n) { struct big big = {{n}}; return take(big, n) + n; }
F table(long n) {
    switch (n + cell[0]) {
    case 0: return leaf(n) + 1;
    case 1: return one_call(n);
    case 2: return 9;
    case 3: return tail(n) * n;
    case 4: return red_zone(n) - n;
    }
    return 0;
}
F recursive(long n) { return n < 1 ? n : recursive(n - 1) * 3 ^ recursive(n - 2); }
__thread long own;
F thread_local(long n) { return n ? own += n : 0; }
F frame_address(long n) { return n && __builtin_frame_address(0) && __builtin_return_address(0); }

long (*const all[])(long) = {red_zone, large_leaf, busy_leaf, all_saved, one_float, early_exit, two_frames, tail,
    tail_by_pointer, must_tail, pages, many_pages, dynamic, dynamic_loop, dynamic_saved, aligned, on_stack, by_value, table,
    recursive, thread_local, frame_address};
int main(void) {
    long sum = 0;
    for (unsigned at = 0; at < sizeof all / sizeof *all; at++)
        for (long n = 0; n < 3; n++) sum = sum * 3 % 1000003 + step_through(all[at], n);
    printf("%ld\n", sum);
}
END

check() {
    local flags expected hardened=-fcf-protection
    if [ "$target" = aarch64 ]; then hardened=-mbranch-protection=standard; fi
    cc -O1 -c "$TESTS/cases/backend/sources/stepper.c"
    cc --ld-path="$INGOT" frames.c stepper.o -o native
    expected=$(run ./native)
    ours cc -O2 -fno-unwind-tables -fno-asynchronous-unwind-tables frames.c stepper.o -o bare
    fails run ./bare
    has 'unwinding loses' cat errors
    for flags in '-O2 -fomit-frame-pointer' '-Os -fomit-frame-pointer -fstack-clash-protection -static' \
        "-O2 -fno-omit-frame-pointer -fstack-clash-protection -fstack-protector-strong $hardened" '-O0 -fno-pic -no-pie'; do
        # shellcheck disable=SC2086
        ours cc $flags frames.c stepper.o -o app
        prints "$expected" run ./app
    done
}
on_both_targets check
