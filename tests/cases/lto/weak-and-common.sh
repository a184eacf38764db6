# shellcheck shell=bash
# Only the definition that wins is inlined or folded; absent weak symbols are null, and commons take the largest size.
files <<'EOF'
--- main.c
#include <stdio.h>
#define WEAK __attribute__((weak))
WEAK int overridden(void) { return 1; }
WEAK int alone(void) { return 2; }
WEAK const int setting = 3;
WEAK int absent(void);
int cells[1], fill(void);
int main(void) {
    int filled = fill();
    printf("%d %d %d %d %d", overridden(), alone(), setting, absent ? absent() : -1, filled + cells[0]);
}
--- strong.c
int overridden(void) { return 10; }
const int setting = 30;
volatile int cells[500];
int fill(void) { for (int i = 0; i < 500; i++) cells[i] = 1; return cells[499]; }
EOF
optimized "10 2 30 -1 2" -fcommon main.c strong.c
lacks alone llvm-nm-22 app
has " 0+7d0 . cells" llvm-nm-22 -S app
cc -fcommon -c strong.c
optimized "10 2 30 -1 2" -fcommon main.c strong.o
