# shellcheck shell=bash
# Equal strings and constants are stored once, tails are shared, and unused ones are removed.
cat >a.c <<'EOF'
#include <wchar.h>
const char *whole(void) { return "a shared sentence"; }
const wchar_t *wide(void) { return L"wide words"; }
const char *unused(void) { return "never printed"; }
double scale(double x) { return x * 1.25; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
#include <wchar.h>
const char *whole(void); const wchar_t *wide(void); double scale(double);
const char *volatile same = "a shared sentence", *volatile tail = "sentence";
const wchar_t *volatile wide_tail = L"words";
int main(int count, char **words) {
    printf("%d %d %s %ls %d %g", same == whole(), (int)(tail - same), tail, wide_tail, (int)(wide_tail - wide()), scale(count) * 1.25);
}
EOF
link_c -O2 -ffunction-sections -Wl,--gc-sections main.c a.c -o app
prints "1 9 sentence words 5 1.5625" ./app
lacks "never printed" llvm-strings-22 app
