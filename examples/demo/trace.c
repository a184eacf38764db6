// Tracing that this program never turns on, which only a view of the whole program can tell.
#include "shapes.h"
#include <stdio.h>

int tracing;

void trace(const char *step) {
    if (tracing)
        fprintf(stderr, "trace: %s\n", step);
}
