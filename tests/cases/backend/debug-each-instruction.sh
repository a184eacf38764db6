# shellcheck shell=bash
# In optimized code, a variable has its value or none at every instruction, through spills, calls and merged paths.
# shellcheck source=tests/cases/backend/debugger.bash
source "$TESTS/cases/backend/debugger.bash"
cat >values.c <<'END'
#define F __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
volatile long cell[24] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23}, sink;
#define SOME(do) do(2) do(3) do(4) do(5) do(6)
#define MANY(do) SOME(do) do(7) do(8) do(9) do(10) do(11) do(12) do(13) do(14) do(15) do(16) do(17) do(18)
#define READ(n) long is_##n = cell[n];
#define READ_REAL(n) double minus_##n = -cell[n];
#define WRITE(n) sink = is_##n;
#define WRITE_REAL(n) sink = minus_##n;
F long clobber(long is_1) { SOME(READ) SOME(READ_REAL) SOME(WRITE) SOME(WRITE_REAL) return is_1 + 40; }
F void other(long value) { sink = value; }
F void spills(void) { MANY(READ) SOME(READ_REAL) other(is_9); MANY(WRITE) SOME(WRITE_REAL) }
F long arguments(signed char minus_1, short minus_2, int is_3, long is_4, float is_5, double is_6, long is_7, long is_8, int is_9) {
    long is_41 = clobber(-minus_1);
    int is_12 = is_3 * 4, minus_7 = minus_2 - 5;
    unsigned is_2 = (unsigned)is_3 >> 1 << 1;
    return minus_2 + is_3 * is_4 + is_5 + is_6 + is_7 + is_8 + is_9 + is_41;
}
F long swapped(long is_1, long is_2, long is_3) { return is_1 < 0 ? 0 : is_2 / is_3 + (is_3 << is_1) + is_2 % is_1; }
F long early_exit(long take, long is_5, double is_6) {
    if (!take) return is_5;
    READ(7)
    other(take);
    return is_5 * is_7 + is_6;
}
F void rare_call(long is_2, double is_3) {
    READ(8) READ(9)
    for (long round = 0; round < is_2; round++) {
        READ(10)
        if (__builtin_expect(cell[round], 0)) other(is_10);
        sink = is_8 * is_9 + is_10 * is_3;
    }
}
INLINE long inner(long is_11) { long is_12 = is_11 + 1; other(is_12); return is_11 * cell[2]; }
F void same_tails(long which) {
    if (which) { READ(3) other(cell[0]); sink = is_3; other(inner(cell[11])); }
    else { READ(4) other(cell[1]); sink = is_4; other(inner(cell[11])); }
}
F void chosen(long which) {
    long result;
    if (which) { int is_20 = 20; result = is_20; } else { int is_21 = cell[21]; result = is_21; }
    if (result == 20) { long is_20 = result; other(is_20); } else { long is_21 = result; sink = is_21; }
}
F void converted(signed char minus_1, _Bool is_1, int minus_8, long wide) {
    long minus_2 = minus_1 * 2, is_255 = (unsigned char)minus_1;
    int minus_4 = minus_8 >> 1, minus_3 = (int)-wide >> 1;
    unsigned is_3 = (unsigned)wide >> 1;
    __int128 is_7 = cell[7];
    other(is_1);
    sink = minus_1 + is_1 + minus_8 + wide + (is_7 * wide >> cell[3]);
}
// A weak function is inlined only by the link, which leaves its slot to the back end.
__attribute__((weak)) void store(long *to, long value) { *to = value; }
F void promoted(long which) {
    long is_5, is_6;
    store(&is_5, cell[5]);
    if (which) store(&is_6, 6); else other(which), store(&is_6, cell[6]);
    other(which);
    sink = is_5 * is_6;
}
F void stepped(void) {
    converted(-cell[1], cell[1], -cell[8], cell[6] + (cell[1] << 32));
    spills();
    sink = arguments(-cell[1], -cell[2], cell[3], cell[4], cell[5], cell[6], cell[7], cell[8], cell[9]);
    sink = swapped(cell[1], cell[2], cell[3]);
    rare_call(cell[2], cell[3]);
    for (int at = 0; at < cell[2]; at++) sink = early_exit(at, cell[5], cell[6]), same_tails(at), chosen(at), promoted(at);
}
int main(void) { stepped(); return sink == 99; }
END

check() {
    for level in -O2 -Os; do
        ours cc $level -g values.c -o app
        debug ./app -x "$TESTS/backend/debug_steps.py" >log
        lacks wrong: cat log
        has '^checked [0-9]{4,} values' cat log
    done
}
on_both_targets check
