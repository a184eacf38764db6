// Computes the Voronoi cell of every particle in a periodic box.
#include "../driver.h"
#include <voro++.hh>

int main(int argc, char **argv) {
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        voro::container box(0, 1, 0, 1, 0, 1, 6, 6, 6, true, true, true, 8);
        for (int id = 0; id < 1000; id++) {
            double x = random_real();
            double y = random_real();
            box.put(id, x, y, random_real());
        }
        voro::c_loop_all particles(box);
        voro::voronoicell_neighbor cell;
        CHECK(particles.start());
        do {
            CHECK(box.compute_cell(cell, particles));
            mix_real(cell.volume());
            mix_real(cell.surface_area());
            mix(cell.number_of_faces());
        } while (particles.inc());
    }
    print_checksum();
}
