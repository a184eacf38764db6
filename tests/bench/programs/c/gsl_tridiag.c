// Diffuses heat over a plate with implicit steps, along rows and columns in turn. Each line is a tridiagonal system.
#include "../driver.h"
#include <gsl/gsl_linalg.h>

enum { N = 120 };
static double plate[N * N], halfway[N * N], diagonal[N], above[N], below[N];

static gsl_vector view(double *data, size_t size, size_t stride) { return (gsl_vector){size, stride, data}; }

static void solve_line(double *from, double *to, size_t stride, int periodic, int symmetric) {
    gsl_vector d = view(diagonal, N, 1);
    gsl_vector e = view(above, periodic ? N : N - 1, 1);
    gsl_vector f = view(below, periodic ? N : N - 1, 1);
    gsl_vector b = view(from, N, stride);
    gsl_vector x = view(to, N, stride);
    if (periodic && symmetric) gsl_linalg_solve_symm_cyc_tridiag(&d, &e, &b, &x);
    else if (periodic) gsl_linalg_solve_cyc_tridiag(&d, &e, &f, &b, &x);
    else if (symmetric) gsl_linalg_solve_symm_tridiag(&d, &e, &b, &x);
    else gsl_linalg_solve_tridiag(&d, &e, &f, &b, &x);
}

int main(int argc, char **argv) {
    for (int i = 0; i < N; i++) {
        above[i] = -0.5 - random_real() / 100;
        below[i] = -0.5 + random_real() / 100;
        diagonal[i] = 2;
    }
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        for (int i = 0; i < N * N; i++) plate[i] = random_real();
        for (int step = 0; step < 12; step++) {
            for (int i = 0; i < N; i++) solve_line(plate + i * N, halfway + i * N, 1, step & 1, step & 2);
            for (int i = 0; i < N; i++) solve_line(halfway + i, plate + i, N, step & 1, step & 2);
        }
        mix_bytes(plate, sizeof plate);
    }
    print_checksum();
}
