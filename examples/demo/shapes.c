// Functions that are smaller than a call to them, but that no compiler can inline into another file.
#include "shapes.h"

int area(struct rectangle shape) {
    trace("area");
    return shape.width * shape.height;
}

int perimeter(struct rectangle shape) {
    trace("perimeter");
    return 2 * (shape.width + shape.height);
}

struct rectangle scaled(struct rectangle shape, int factor) {
    return (struct rectangle){shape.width * factor, shape.height * factor};
}

void draw(struct rectangle shape) {
    for (int row = 0; row < shape.height; row++)
        trace("row");
}
