// Adds up the areas of a growing rectangle, through calls into an archive.
#include "shapes.h"
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int steps = argc > 1 ? atoi(argv[1]) : 10;
    struct rectangle tile = {3, 2};
    int total = 0;
    for (int factor = 1; factor <= steps; factor++)
        total += area(scaled(tile, factor));
    printf("total area: %d\n", total);
    return 0;
}
