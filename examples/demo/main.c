// Adds up the areas of a growing rectangle, through calls into an archive.
#include "shapes.h"
#include <stdio.h>

int main(void) {
    struct rectangle tile = {3, 2};
    int total = 0;
    for (int factor = 1; factor <= 10; factor++)
        total += area(scaled(tile, factor));
    printf("total area: %d\n", total);
    return 0;
}
