# shellcheck shell=bash
# Wrapped, defsym'd, weak, aliased and common symbols mean what they do without LTO, and duplicates are reported.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- a.c
#include <stdio.h>
int wrapped(void), __real_wrapped(void), renamed(void), alias(void), calls_weak(void), tentative[2];
__attribute__((weak)) int absent(void);
int __wrap_wrapped(void) { return 10 * __real_wrapped(); }
int overridden(void) { return 2; }
int main(void) { printf("%d %d %d %d %d %d", wrapped(), renamed(), alias(), calls_weak(), !!absent, tentative[1]); }
--- b.c
int tentative[100];
int wrapped(void) { return 1; }
int renamed(void) { return 0; }
int replacement(void) { return 3; }
__attribute__((weak)) int overridden(void) { return 4; }
int alias(void) __attribute__((alias("overridden")));
int calls_weak(void) { return overridden(); }
__attribute__((constructor)) static void fill(void) { for (int i = 0; i < 100; i++) ((volatile int *)tentative)[i] = 5; }
EOF
check() { prints "10 3 4 2 0 5" ./app; }
mixed check a.c b.c -fcommon -Wno-ignored-attributes -Wl,--wrap=wrapped,--defsym=renamed=replacement

echo 'int replacement(void) { return 3; }' >twin.c
for form in -fno-lto -flto=thin; do
    cc $form -c twin.c
    for other in second-no-lto.o second-full.o; do
        fails "$INGOT" -shared --version-script=<(echo '{ local: *; };') twin.o $other
        grep -q "duplicate symbol: replacement" errors
    done
done
