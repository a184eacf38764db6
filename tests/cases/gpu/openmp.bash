# shellcheck shell=bash
# OpenMP for GPUs with clang 19, the newest whose device runtime Debian 12 has, and a program that checks itself.
RUNTIME=$("$TESTS/../.ci/install-openmp-runtime")

# openmp_compile ARGUMENT...: compiles without a vendor's toolkit.
openmp_compile() {
    clang-19 -O2 -w -c -fopenmp -foffload-lto -nogpulib --cuda-feature=+ptx80 -I"$RUNTIME/clang/19/include" "$@"
}
OPENMP_LIBRARIES=(-L"$RUNTIME" "-Wl,-rpath,$RUNTIME" -lomp -lomptarget)
link_openmp() { link_cxx "$@" "${OPENMP_LIBRARIES[@]}"; }

# Its regions need each way to run a kernel: with all threads from the start, with all threads once the link has seen
# another file, and with a main thread that wakes the others for code that is known or not. It prints $REGIONS_PRINT, and
# then 1 if it ran on a device.
export REGIONS_PRINT='9900 1980 192 8'
write_regions() {
    files <<'END'
--- twice.c
#include <omp.h>
#pragma omp declare target
double twice(double x) { return 2 * x; }
void mark_all(int *marks, int count) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) marks[i] += omp_get_level();
}
double never_called(double x) { return x + 1; }
#pragma omp end declare target
--- regions.c
#include <omp.h>
int printf(const char *, ...);
#pragma omp declare target
int start = 1;
double twice(double);
void mark_all(int *, int);
#pragma omp end declare target
int main(void) {
    double sum = 0, rows[10][22], total = 0;
    int marks[64] = {0}, marked = 0, on_device = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 100; i++) sum += twice(i);
#pragma omp target teams distribute map(from : rows)
    for (int row = 0; row < 10; row++) {
        double value = twice(row);
#pragma omp parallel for
        for (int i = 0; i < 22; i++) rows[row][i] = value;
    }
    start = 4;
#pragma omp target update to(start)
#pragma omp target map(tofrom : marks, on_device)
    {
        mark_all(marks, 64);
        start *= 2;
        on_device = !omp_is_initial_device();
    }
#pragma omp target map(tofrom : marks)
    {
        __asm__ volatile("" ::: "memory");
        mark_all(marks, 64);
    }
#pragma omp target map(tofrom : marks)
    {
        void (*volatile unknown)(int *, int) = mark_all;
        unknown(marks, 64);
    }
#pragma omp target update from(start)
    for (int i = 0; i < 220; i++) total += rows[i / 22][i % 22];
    for (int i = 0; i < 64; i++) marked += marks[i];
    printf("%g %g %d %d %d\n", sum, total, marked, start, on_device);
}
END
}
