// Inserts, finds, ranks and deletes keys in a balanced tree that compares through a callback.
#include "../driver.h"
#include <avl.h>

enum { KEYS = 4000 };
static int keys[KEYS];

static int compare(const void *left, const void *right) { return *(const int *)left - *(const int *)right; }

int main(int argc, char **argv) {
    for (int i = 0; i < KEYS; i++) keys[i] = i;
    avl_tree_t *tree = avl_alloc_tree(compare, NULL);
    for (int round = rounds_from(argc, argv); round > 0; round--) {
        for (int step = 0; step < 20000; step++) {
            int *key = &keys[random_below(KEYS)];
            avl_node_t *node = avl_search(tree, key);
            if (node) {
                mix(avl_index(node));
                avl_delete_node(tree, node);
            } else {
                CHECK(avl_insert(tree, key));
                mix(*(int *)avl_at(tree, random_below(avl_count(tree)))->item);
            }
        }
    }
    avl_free_tree(tree);
    print_checksum();
}
