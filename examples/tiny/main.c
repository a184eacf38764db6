#include <stdio.h>

long step(long n), gcd(long a, long b);

long half(long n) { return n / 2; }

int main(int argc, char **argv) {
    int steps = 0;
    for (long n = 26 + argc; n != 1; n = step(n)) steps++;
    printf("%d %ld\n", steps, gcd(steps, 74));
}
