// Big integers: a factorial by halving, whose products recurse through Toom-Cook and Karatsuba, then number theory.
#include "../driver.h"
#include <tommath.h>

#define OK(call) CHECK((call) == MP_OKAY)

static void product(uint32_t first, uint32_t last, mp_int *result) {
    if (first == last) {
        mp_set_u32(result, first);
        return;
    }
    mp_int upper;
    OK(mp_init(&upper));
    uint32_t middle = (first + last) / 2;
    product(first, middle, result);
    product(middle + 1, last, &upper);
    OK(mp_mul(result, &upper, result));
    mp_clear(&upper);
}

static void mix_number(const mp_int *number) { mix_bytes(number->dp, number->used * sizeof(mp_digit)); }

int main(int argc, char **argv) {
    mp_int factorial, modulus, residue, result;
    OK(mp_init_multi(&factorial, &modulus, &residue, &result, NULL));
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        product(1, 10000 + round, &factorial);
        OK(mp_sqr(&factorial, &result));
        mix_number(&result);
        product(20000 + round, 20070 + round, &modulus);
        OK(mp_incr(&modulus));
        OK(mp_mod(&factorial, &modulus, &residue));
        OK(mp_exptmod(&residue, &residue, &modulus, &result));
        mix_number(&result);
        OK(mp_gcd(&residue, &result, &result));
        mix_number(&result);
    }
    print_checksum();
}
