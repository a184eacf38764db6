# shellcheck shell=bash
# Floating-point results stay the same, bit for bit, and exact code still gets the whole CPU.
files <<'END'
--- kernels.c
#include <math.h>
#define APART __attribute__((noinline))
APART void scale(float *restrict y, const float *x, float a, int n) { for (int i = 0; i < n; i++) y[i] = a * x[i] + y[i]; }
APART float dot(const float *x, const float *y, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += x[i] * y[i];
    return sum;
}
APART float forced(const float *x, int n) {
    float sum = 0;
#pragma clang loop vectorize(enable)
    for (int i = 0; i < n; i++) sum += x[i];
    return sum;
}
APART void normalize(float *restrict y, const float *x, int n) { for (int i = 0; i < n; i++) y[i] = y[i] / sqrtf(x[i]); }
APART double determinant(double a, double b) { double square = a * a; return a * b - square; }
APART double fused(double a, double b) { return fma(a, b, -(a * a)); }
APART void unrolled(double *y) { for (int i = 0; i < 41; i++) y[i] = i * 0.1 + 0.7; }
static inline void ramp(float *restrict y, const float *x, int n) { for (int i = 0; i < n; i++) y[i] = (i * x[i] - 0.9f) * (x[i] * x[i] - 3); }
APART void forwarded(float *y) {
    float x[130];
    for (int i = 0; i < 130; i++) x[i] = 0.37f;
    ramp(y, x, 130);
}
APART void halves(_Float16 *y, const float *x, int n) { for (int i = 0; i < n; i++) y[i] = y[i] * (_Float16)x[i] + y[i]; }
double folded(double a, double b, double c) { return a * b + c; }
--- main.c
int printf(const char *, ...);
void scale(float *, const float *, float, int), normalize(float *, const float *, int), unrolled(double *);
void halves(_Float16 *, const float *, int), forwarded(float *);
float dot(const float *, const float *, int), forced(const float *, int);
double determinant(double, double), fused(double, double), folded(double, double, double);
float x[1003], y[1003];
double z[41];
_Float16 h[1003];
__attribute__((noinline)) static void show(const char *name, const void *data, int size) {
    unsigned hash = 0;
    for (int i = 0; i < size; i++) hash = hash * 31 + ((const unsigned char *)data)[i];
    printf("%s %x\n", name, hash);
}
int main(int count, char **words) {
    int n = 1002 + count;
    for (int i = 0; i < n; i++) x[i] = (i * 7919 % 1009 + 1) / 7.f, h[i] = y[i] = (i * 104729 % 997 - 500) / 13.f;
    printf("sums %a %a\n", dot(x, y, n), forced(y, n));
    printf("scalars %a %a %a\n", determinant(0.1 * count, 0.1 * count), fused(0.1 * count, 0.1 * count), folded(0.1, 10, -1));
    scale(y, x, 0.3f * count, n), show("scale", y, sizeof y);
    normalize(y, x, n), show("normalize", y, sizeof y);
    unrolled(z), show("unrolled", z, sizeof z);
    forwarded(y), show("forwarded", y, sizeof y);
    halves(h, x, n), show("halves", h, sizeof h);
}
END
store() { link_c -O2 -fno-math-errno -flto=thin "$@" main.c kernels.c -lm -Wl,--store-bitcode -o app; }
code() { llvm-objdump-22 -d --disassemble-symbols="$1" "$2"; }
# same_results RUNNER CPU...
same_results() {
    local cpu
    $1 ./app >expected
    for cpu in "${@:2}"; do
        "$INGOT" retarget app --cpu="$cpu" -o new
        $1 ./new | diff expected -
    done
}
x86='qemu-x86_64 -cpu max'
arm='qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max'

for flags in -ffp-contract=fast -ffast-math -flto=full -frounding-math -ffp-contract=on; do
    store $flags
    same_results "$x86" x86-64-v3 haswell
    same_results env native
done
"$INGOT" retarget app --cpu=x86-64-v3 -o v3
has 'vmulps.*ymm' code scale v3
has vfm code fused v3
"$INGOT" retarget app --cpu=znver4 -o wide
has 'vmulps.*zmm' code scale wide
lacks vfm code scale wide

"$INGOT" retarget app --cpu=x86-64-v3 --fma -o loose
has 'vfmadd.*ymm' code scale loose
$x86 ./loose >changed
fails cmp expected changed
# The stored code is that of the first link, so the choice can be undone.
"$INGOT" retarget loose --cpu=x86-64-v3
cmp loose v3
store -ffast-math
"$INGOT" retarget app --cpu=x86-64-v3 --fma -o loose
has 'vfmadd.*ymm' code dot loose

# What was fused stays fused.
for flags in -ffp-contract=fast -ffast-math -ffp-contract=on; do
    store -march=x86-64-v3 $flags
    same_results "$x86" skylake
done
"$INGOT" retarget app --cpu=znver4 -o wide
has 'vfmadd.*zmm' code scale wide

for flags in -ffp-contract=fast -ffast-math -ffp-contract=on; do
    store --target=aarch64-linux-gnu $flags
    same_results "$arm" cortex-a55 a64fx neoverse-v1
done
has 'fm(la|ad).*z[0-9]+\.s' code scale new
