#define APART __attribute__((noinline))

int verbose, calls;
APART int left(int x) { return x * 7 + 1; }
APART int right(int x) { return x * 7 + 1; }
APART int scale(int value, int factor, int) { return value * factor; }
int unreached(int x) { return x - 1; }

__attribute__((always_inline)) int sum(const int *cells, int count) {
    int total = 0;
    for (int i = 0; i < count; i++) total += cells[i];
    return total;
}

__attribute__((always_inline)) void check(int value) {
    if (value > 10) throw value;
}
