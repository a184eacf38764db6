// Boolean operations on random polygons, and offsets of the results.
#include "../driver.h"
#include <clipper.hpp>

using namespace ClipperLib;

static Path random_polygon() {
    Path polygon(40);
    for (IntPoint &point : polygon) {
        point.X = random_below(100000);
        point.Y = random_below(100000);
    }
    return polygon;
}

int main(int argc, char **argv) {
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        for (ClipType operation : {ctIntersection, ctUnion, ctDifference, ctXor}) {
            Clipper clipper;
            clipper.AddPath(random_polygon(), ptSubject, true);
            clipper.AddPath(random_polygon(), ptClip, true);
            Paths clipped;
            CHECK(clipper.Execute(operation, clipped));
            ClipperOffset offset(2, 20);
            offset.AddPaths(clipped, jtRound, etClosedPolygon);
            Paths grown;
            offset.Execute(grown, 200);
            for (const Path &path : grown) mix_real(Area(path));
        }
    }
    print_checksum();
}
