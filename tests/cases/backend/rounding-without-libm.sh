# shellcheck shell=bash
# What LLVM rounds with instructions needs no -lm from Ingot's back end either.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- rounding.c
#include <stdio.h>
volatile double numbers[] = {2.5, -2.5, 0.49999999999999994, 4503599627370497.0};
volatile float single = -3.5f;
int main(void) {
    for (int i = 0; i < 4; i++) printf("%.0f %ld, ", __builtin_round(numbers[i]), __builtin_lrint(numbers[i]));
#ifdef __aarch64__
    if (__builtin_lround(numbers[1]) != -3) return 1;
#endif
    printf("%.0f %lld\n", __builtin_roundf(single), __builtin_llrintf(single));
}
END
check() {
    local cpu=()
    if [ "$target" = x86_64 ]; then cpu=(-msse4.1); fi
    link_by ingot cc -O2 -fno-math-errno "${cpu[@]}" rounding.c -o app
    prints '3 2, -3 -2, 0 0, 4503599627370497 4503599627370497, -4 -4' run ./app
}
on_both_targets check
