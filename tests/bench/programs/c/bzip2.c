// Compresses text and restores it.
#include "../driver.h"
#include <bzlib.h>

enum { SIZE = 200000 };
static char text[SIZE], packed[SIZE], restored[SIZE];

int main(int argc, char **argv) {
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        random_text(text, SIZE);
        unsigned packed_size = SIZE;
        CHECK(BZ2_bzBuffToBuffCompress(packed, &packed_size, text, SIZE, 1, 0, 0) == BZ_OK);
        unsigned restored_size = SIZE;
        CHECK(BZ2_bzBuffToBuffDecompress(restored, &restored_size, packed, packed_size, 0, 0) == BZ_OK);
        CHECK(memcmp(text, restored, SIZE) == 0);
        mix_bytes(packed, packed_size);
    }
    print_checksum();
}
