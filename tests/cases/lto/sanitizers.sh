# shellcheck shell=bash
# AddressSanitizer and UBSan still catch faults in inlined code and in globals that nothing reads.
files <<'EOF'
--- main.cpp
#include <stdio.h>
#include <stdlib.h>
int add(int, int), element(int *, int);
void record(int);
inline int shared[4];
int main(int, char **words) {
    int *cells = (int *)calloc(4, sizeof(int)), fault = words[1][0];
    record(fault == 'g' ? 4 : 3);
    printf("%d", add(element(cells, fault == 'h' ? 4 : 3) + shared[fault & 3] + 1, fault == 'o' ? 0x7fffffff : 1));
    free(cells);
}
--- library.cpp
#define INLINE __attribute__((always_inline))
inline int shared[4];
int history[4];
INLINE int add(int a, int b) { return a + b + shared[a & 3]; }
INLINE int element(int *cells, int at) { return cells[at]; }
INLINE void record(int at) { history[at] = 1; }
EOF
# Leak detection needs ptrace, which containers may forbid.
export ASAN_OPTIONS=detect_leaks=0:symbolize=0
link_cxx -O2 -flto=thin -fsanitize=address main.cpp library.cpp -Wl,--lto-print-changes -o app >changes
changed "inlined element.* into main"
prints 2 ./app none
fails ./app heap
grep -q heap-buffer-overflow errors
fails ./app global
grep -q global-buffer-overflow errors

link_cxx -O2 -flto -fsanitize=undefined -fno-sanitize-recover=all main.cpp library.cpp -o app
prints 2 ./app none
fails ./app overflow
grep -q "library.cpp:4:.*signed integer overflow" errors
