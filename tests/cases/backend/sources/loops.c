// Runs each loop for many counts and distances between its arrays, and prints a hash of the memory and the results.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define LOOP(name, type) __attribute__((noinline, used)) double name(type *a, type *b, long n, long step)

LOOP(axpy, double) { for (long i = 0; i < n; i++) a[i] += 3 * b[i]; return 0; }
LOOP(add_bytes, uint8_t) { for (int i = 0; i < n; i++) a[i] = b[i] + b[i + 1] + step; return 0; }
LOOP(shift_shorts, uint16_t) { for (long i = 0; i < n; i++) a[i] = (b[i] << 3) ^ a[i] * 5; return 0; }
LOOP(negate, float) { for (long i = 1; i <= n; i++) a[i] = -b[i - 1] + __builtin_fabsf(a[i + 1]); return 0; }
LOOP(scale_by_first, uint32_t) { for (long i = 0; i < n; i++) a[i] = (a[i] >> 1) + b[0]; return 0; }
LOOP(strided, uint64_t) { for (long i = 0; i < n; i++) a[i * step] ^= b[i] + 1; return 0; }
LOOP(pointers, int32_t) { int32_t *end = a + n; while (a != end) *a++ = *b++ >> 2; return end - b; }
LOOP(counts_down, uint32_t) { for (unsigned left = n; left; left--) *a++ -= *b++; return 0; }
LOOP(two_stores, uint32_t) { for (long i = 0; i < n; i++) { a[i] = b[i] + 1; b[i + 2] = a[i + 1] | 4; } return 0; }
LOOP(last_value, uint64_t) { uint64_t x = 0; for (long i = 0; i < n; i++) a[i] = x = b[i] + 9; return x >> 20; }
LOOP(sum_ints, uint32_t) {
    uint32_t sum = step, all = -1;
    for (long i = 0; i < n; i++) sum += a[i] + b[i], all &= a[i] | 0x55;
    return sum ^ all;
}
// The numbers are small integers, so every order gives one sum.
LOOP(sum_floats, float) {
#pragma clang fp reassociate(on)
    float sum = step;
    for (long i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}
LOOP(sum_in_order, float) { float sum = 0; for (long i = 0; i < n; i++) sum += a[i] / 7; return sum; }
LOOP(recurrence, uint32_t) { for (long i = 0; i < n; i++) a[i + 2] = a[i] + 1; return 0; }
LOOP(asked_not_to, uint32_t) {
#pragma clang loop vectorize(disable)
    for (long i = 0; i < n; i++) a[i] += b[i];
    return 0;
}

static uint64_t hash;

static void mix(const void *start, size_t size) {
    for (const unsigned char *byte = start; size--; byte++) hash = hash * 31 + *byte;
}

#define RUN(name, type) \
    for (long n = 0; n < 40; n++) \
        for (long distance = -18; distance <= 18; distance++) \
            for (long step = 1; step <= 2; step++) { \
                type memory[128]; \
                for (int i = 0; i < 128; i++) memory[i] = i * 37 % 101; \
                double result = name(memory + 20, memory + 20 + distance, n, step); \
                mix(&result, sizeof result); \
                mix(memory, sizeof memory); \
            } \
    printf(#name " %lx\n", hash);

int main(void) {
    RUN(axpy, double) RUN(add_bytes, uint8_t) RUN(shift_shorts, uint16_t) RUN(negate, float)
    RUN(scale_by_first, uint32_t) RUN(strided, uint64_t) RUN(pointers, int32_t) RUN(counts_down, uint32_t)
    RUN(two_stores, uint32_t) RUN(last_value, uint64_t) RUN(sum_ints, uint32_t) RUN(sum_floats, float)
    RUN(sum_in_order, float) RUN(recurrence, uint32_t) RUN(asked_not_to, uint32_t)
}
