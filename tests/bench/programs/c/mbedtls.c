// Five hashes over long messages, and their HMACs over short ones.
#include "../driver.h"
#include <mbedtls/md.h>

enum { SIZE = 1 << 18 };
static unsigned char text[SIZE];

int main(int argc, char **argv) {
    random_text((char *)text, SIZE);
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        for (const int *type = mbedtls_md_list(); *type; type++) {
            const mbedtls_md_info_t *hash = mbedtls_md_info_from_type(*type);
            unsigned char digest[MBEDTLS_MD_MAX_SIZE];
            CHECK(mbedtls_md(hash, text, SIZE - round, digest) == 0);
            for (int i = 0; i < 300; i++) CHECK(mbedtls_md_hmac(hash, digest, 16, text + i, i, digest) == 0);
            mix_bytes(digest, mbedtls_md_get_size(hash));
        }
    }
    print_checksum();
}
