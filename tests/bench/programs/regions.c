// Compiled four times, with PART from 0 to 3. Each part has five target regions that call the next part's functions.
#include <omp.h>

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define OWN(name) JOIN(name, PART)
#define NEXT(name) JOIN(name, NEXT_PART)

#pragma omp declare target
float OWN(weights)[8];
extern float NEXT(weights)[8];
float NEXT(activate)(float), NEXT(distance)(const float *, const float *, int);
unsigned NEXT(hash)(unsigned);

float OWN(activate)(float x) { return x / (1 + x * x * (PART + 1)); }

float OWN(distance)(const float *a, const float *b, int count) {
    float sum = PART;
    for (int i = 0; i < count; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

unsigned OWN(hash)(unsigned x) {
    for (int round = 0; round < 3; round++) x = (x ^ x >> (13 + round)) * (2654435761u + 2 * PART);
    return x;
}
#pragma omp end declare target

void OWN(layer)(const float *in, float *out, int count) {
#pragma omp target teams distribute parallel for map(to : in[:count]) map(from : out[:count])
    for (int i = 0; i < count; i++) out[i] = NEXT(activate)(in[i] * NEXT(weights)[i & 7]);
}

void OWN(multiply)(const float *a, const float *b, float *c, int size) {
#pragma omp target teams distribute parallel for collapse(2) map(to : a[:size * size], b[:size * size]) map(from : c[:size * size])
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++) {
            float sum = 0;
            for (int k = 0; k < size; k++) sum += a[row * size + k] * b[k * size + column];
            c[row * size + column] = NEXT(activate)(sum);
        }
}

// Only the link can see that all threads may run the code before the inner loop.
void OWN(normalize)(float *rows, int count, int width) {
#pragma omp target teams distribute map(tofrom : rows[:count * width])
    for (int row = 0; row < count; row++) {
        float length = NEXT(distance)(rows + row * width, NEXT(weights), 8);
#pragma omp parallel for
        for (int i = 0; i < width; i++) rows[row * width + i] /= length;
    }
}

void OWN(histogram)(const unsigned *keys, unsigned *counts, int count) {
#pragma omp target teams distribute parallel for map(to : keys[:count]) map(tofrom : counts[:256])
    for (int i = 0; i < count; i++) {
#pragma omp atomic
        counts[NEXT(hash)(keys[i]) & 255]++;
    }
}

float OWN(reduce)(const float *in, int count) {
    float sum = 0;
#pragma omp target teams distribute parallel for map(to : in[:4 * count]) reduction(+ : sum)
    for (int i = 0; i < count; i++) sum += NEXT(distance)(in + 4 * i, NEXT(weights), 4);
    return sum;
}

#if PART == 0
int main(void) {}
#endif
