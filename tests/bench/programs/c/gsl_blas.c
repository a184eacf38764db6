// The three levels of BLAS, in plain loops.
#include "../driver.h"
#include <gsl/gsl_cblas.h>

enum { N = 96, BAND = 4 };
static double a[N * N], b[N * N], c[N * N], x[N], y[N];
static float single_a[N * N], single_c[N * N];

static void vectors_and_matrices(int n) {
    for (int i = 0; i < n; i++) x[i] = a[i];
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, a, N, x, 1, 0, y, 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, b, N, x, 1, 1, y, 1);
    cblas_dsymv(CblasRowMajor, CblasUpper, n, 1, a, N, x, 1, 1, y, 1);
    cblas_dgbmv(CblasRowMajor, CblasNoTrans, n, n, BAND, BAND, 1, b, N, x, 1, 1, y, 1);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, a, N, y, 1);
    cblas_dscal(n, 1 / cblas_dnrm2(n, y, 1), y, 1);
    cblas_dger(CblasRowMajor, n, n, 0.5, x, 1, y, 1, c, N);
    cblas_drot(n * n / 2, c, 1, c + N * N / 2, 1, 0.6, 0.8);
    cblas_daxpy(n * n, 0.25, b, 1, c, 1);
    cblas_saxpy(n * n, 0.25f, single_a, 1, single_c, 1);
    mix_real(cblas_ddot(n, c, N, y, 1));
    mix(cblas_idamax(n * n, c, 1));
}

static void matrix_products(int n) {
    const double one[2] = {1, 0};
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, N, b, N, 0, c, N);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, n, 1, a, N, b, N, 1, c, N);
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, n, 1, b, N, 1, c, N);
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n, n, 1, a, N, c, N);
    cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n / 2, n / 2, one, a, N / 2, b, N / 2, one, c, N / 2);
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, n, n, n, 1, single_a, N, single_a, N, 0, single_c, N);
}

int main(int argc, char **argv) {
    for (int i = 0; i < N * N; i++) {
        single_a[i] = a[i] = random_real() + (i % (N + 1) ? 0 : N);
        b[i] = random_real();
    }
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        matrix_products(N - round % 8);
        for (int i = 0; i < 40; i++) vectors_and_matrices(N - i % 8);
        mix_bytes(single_c, sizeof single_c);
    }
    print_checksum();
}
