// A small geometry library, of which the demo uses only a part.
#pragma once

struct rectangle {
    int width, height;
};

int area(struct rectangle shape);
int perimeter(struct rectangle shape);
struct rectangle scaled(struct rectangle shape, int factor);
void draw(struct rectangle shape);

extern int tracing;
void trace(const char *step);
