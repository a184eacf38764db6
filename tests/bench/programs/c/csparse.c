// Solves Poisson's equation on a grid by sparse Cholesky, LU and QR, and multiplies by its matrix.
#include "../driver.h"
#include <cs.h>

enum { SIDE = 50, SIZE = SIDE * SIDE };
static double x[SIZE], y[SIZE];

static cs *laplacian(void) {
    cs *entries = cs_spalloc(SIZE, SIZE, 1, 1, 1);
    for (int i = 0; i < SIZE; i++) {
        cs_entry(entries, i, i, 4 + random_real());
        if (i % SIDE) CHECK(cs_entry(entries, i, i - 1, -1) && cs_entry(entries, i - 1, i, -1));
        if (i >= SIDE) CHECK(cs_entry(entries, i, i - SIDE, -1) && cs_entry(entries, i - SIDE, i, -1));
    }
    cs *matrix = cs_compress(entries);
    cs_spfree(entries);
    return matrix;
}

int main(int argc, char **argv) {
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        cs *matrix = laplacian();
        cs *square = cs_multiply(matrix, matrix);
        for (int i = 0; i < SIZE; i++) x[i] = random_real();
        CHECK(cs_cholsol(1, square, x));
        CHECK(cs_lusol(1, matrix, x, 1e-3));
        CHECK(cs_qrsol(3, matrix, x));
        for (int i = 0; i < 100; i++) cs_gaxpy(square, x, y);
        mix_bytes(y, sizeof y);
        cs_spfree(square);
        cs_spfree(matrix);
    }
    print_checksum();
}
