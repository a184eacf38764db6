# shellcheck shell=bash
# Vectors keep their ABI between functions built for different CPU features, and clones dispatch across files.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- a.c
#include <stdio.h>
typedef float wide __attribute__((vector_size(32)));
#pragma clang diagnostic ignored "-Wpsabi"
float plain_sum(const wide *), through_plain(float);
__attribute__((target("avx2"))) wide doubled(wide);
__attribute__((target_clones("avx2", "default"))) int cloned(int);
__attribute__((target("avx2"))) float newer(float x) {
    wide value = doubled((wide){x, 2, 3, 4, 5, 6, 7, 8});
    return plain_sum(&value) + through_plain(x);
}
int main(int count, char **words) { printf("%g %d", __builtin_cpu_supports("avx2") ? newer(count) : 81, cloned(count)); }
--- b.c
typedef float wide __attribute__((vector_size(32)));
#pragma clang diagnostic ignored "-Wpsabi"
__attribute__((target("avx2"), noinline)) wide doubled(wide x) { return x + x; }
/* Without AVX the result comes back in two registers, so a caller with AVX must not take over this call. */
__attribute__((noinline)) wide spread(float x) { return (wide){x, 0, 0, 0, 0, 0, 0, 8 * x}; }
float through_plain(float x) { wide value = spread(x); return value[0] + value[7]; }
float plain_sum(const wide *x) { float sum = 0; for (int i = 0; i < 8; i++) sum += (*x)[i]; return sum; }
__attribute__((target_clones("avx2", "default"))) int cloned(int x) { return x + 2; }
EOF
check() { prints "81 3" ./app; }
mixed check a.c b.c
