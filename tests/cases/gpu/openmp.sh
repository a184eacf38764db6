# shellcheck shell=bash
# OpenMP's device code really runs, on the runtime's device for the host's CPU.
files <<'END'
--- scale.c
#include <math.h>
#pragma omp declare target
int calls = 1;
double scale(double x) { calls++; return cbrt(x) * 2; }
#pragma omp end declare target
--- main.c
#include <stdio.h>
#include <omp.h>
#pragma omp declare target
extern int calls;
double scale(double);
#pragma omp end declare target
int main(void) {
    double x[3] = {1, 8, 27};
    int on_host = 1, device_calls;
#pragma omp target map(tofrom : x, on_host) map(from : device_calls)
    {
        for (int i = 0; i < 3; i++) x[i] = scale(x[i]);
        on_host = omp_is_initial_device(), device_calls = calls;
    }
    printf("%g %g %g %d %d %d\n", x[0], x[1], x[2], on_host, device_calls, calls);
}
END
export OMP_TARGET_OFFLOAD=MANDATORY
libraries=(-fopenmp -L/usr/lib/llvm-22/lib "-Wl,-rpath,/usr/lib/llvm-22/lib" -lomptarget -lm)
for form in -fno-offload-lto -foffload-lto '-foffload-lto -flto'; do
    read -ra form <<<"$form"
    cc -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu "${form[@]}" -c main.c scale.c
    rm -f libscale.a
    "$INGOT" ar rcs libscale.a scale.o
    link_c main.o libscale.a "${libraries[@]}" -Wl,--gc-sections -o app
    prints '2 4 6 0 4 1' ./app
done
link_c main.o libscale.a "${libraries[@]}" -Wl,--gc-sections,--no-lto-cache -o again
cmp app again

# After clang's own device link.
cc -O2 -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -c main.c scale.c
link_c -fopenmp-targets=x86_64-pc-linux-gnu main.o scale.o "${libraries[@]}" -o wrapped
prints '2 4 6 0 4 1' ./wrapped

cc -O2 -c scale.c
fails link_c main.o scale.o "${libraries[@]}"
has 'in the device code for x86_64-pc-linux-gnu: undefined symbol: scale' cat errors
has 'referenced by main.o' cat errors
