// With library.cpp, a small program that gives every pass something to do.
#include <stdio.h>

extern int verbose, calls;
int scale(int value, int factor, int unused), left(int), right(int), sum(const int *cells, int count);
void check(int value);

struct Guard {
    ~Guard() { printf("done "); }
};

int main(int count, char **) {
    int cells[] = {count, left(count), right(count + 1)};
    if (verbose) puts("verbose");
    try {
        Guard guard;
        calls = count;
        check(scale(sum(cells, 3), 3, count));
    } catch (int thrown) {
        printf("%d", thrown);
    }
}
