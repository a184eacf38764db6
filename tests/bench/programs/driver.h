// What the C and C++ drivers of the run-time suite share: seeded input, and a checksum of the results.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))

static uint64_t random_state = 1;
static uint64_t checksum;

static inline int rounds_from(int argc, char **argv) {
    CHECK(argc > 1);
    return atoi(argv[1]);
}

static inline uint32_t random_below(uint32_t limit) {
    random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)((random_state >> 32) * limit >> 32);
}

// From 0 up to 1.
static inline double random_real(void) { return random_below(1 << 24) / 16777216.0; }

// Words of a small vocabulary, some far more common than others.
static inline void random_text(char *text, size_t size) {
    size_t at = 0;
    while (at < size) {
        uint32_t word = random_below(random_below(2000) + 1) * 2654435761u;
        for (uint32_t letters = 2 + word % 6; letters && at < size; letters--, word /= 23) text[at++] = 'a' + word % 23;
        if (at < size) text[at++] = random_below(12) ? ' ' : '\n';
    }
}

static inline void mix(uint64_t value) {
    checksum = (checksum ^ value) * 1099511628211ULL;
    checksum ^= checksum >> 29;
}

// Every bit counts: no driver is compiled with flags that let the optimizer change a result.
static inline void mix_real(double value) {
    CHECK(value - value == 0);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    mix(bits);
}

static inline void mix_bytes(const void *bytes, size_t size) {
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, (const char *)bytes + at, sizeof word);
        mix(word);
    }
    for (; at < size; at++) mix(((const unsigned char *)bytes)[at]);
}

static inline void print_checksum(void) { printf("%016llx\n", (unsigned long long)checksum); }
