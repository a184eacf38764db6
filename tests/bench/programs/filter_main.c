// With filter_steps.c: integer image filters that the compiler can vectorize, on data that fits in the L1 cache.
#include <stdio.h>

enum { SIZE = 2048 };
void blur(int *restrict out, const int *restrict in, int count);
void contrast(int *pixels, int gain, int count);
unsigned energy(const int *pixels, int count);

int main(int count, char **arguments) {
    static int image[SIZE + 2], blurred[SIZE];
    unsigned total = 0;
    for (int i = 0; i < SIZE + 2; i++) image[i] = i * 37 % 256;
    for (int round = 0; round < 300000; round++) {
        blur(blurred, image, SIZE * count);
        contrast(blurred, 100 + round % 64, SIZE * count);
        total += energy(blurred, SIZE * count);
        image[round % SIZE] = total % 256;
    }
    printf("%u\n", total);
}
