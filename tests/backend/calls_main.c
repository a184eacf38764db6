// Runs both callers of each generated signature, and prints those after which a value has not arrived.
#include "tables.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

char sent[1 << 16] __attribute__((aligned(64))), got[1 << 16] __attribute__((aligned(64)));
long sent_wide[32], got_wide[32];
int dirt = 0x5a5a0000;

static int arrives(const struct leaf *leaves, void (*caller)(void)) {
    for (const struct leaf *leaf = leaves; leaf->size; leaf++)
        for (unsigned at = leaf->offset; at < leaf->offset + leaf->size; at++) {
            sent[at] = leaf->is_bool ? rand() & 1 : rand();
            got[at] = ~sent[at];
        }
    memset(sent_wide, 0, sizeof sent_wide);
    memset(got_wide, 0, sizeof got_wide);
    caller();
    for (const struct leaf *leaf = leaves; leaf->size; leaf++)
        if (memcmp(sent + leaf->offset, got + leaf->offset, leaf->size)) return 0;
    return !memcmp(sent_wide, got_wide, sizeof sent_wide);
}

int main(void) {
    // Where compilers disagree, a call may crash. A new process then goes on with the next.
    enum { COUNT = 2 * sizeof all / sizeof *all };
    int progress[2];
    if (pipe(progress)) return 1;
    for (int next = 0; next < COUNT;) {
        if (!fork()) {
            alarm(20);
            close(2);
            for (int at = next; at < COUNT; at++) {
                char is_right = arrives(all[at / 2].leaves, all[at / 2].callers[at % 2]);
                if (!is_right || write(progress[1], "+", 1) != 1) break;
            }
            _exit(0);
        }
        wait(0);
        char marks[COUNT + 1];
        if (write(progress[1], ".", 1) != 1) return 1;
        next += read(progress[0], marks, sizeof marks) - 1;
        if (next < COUNT) printf("%s_c%d\n", next % 2 ? "right" : "left", next / 2);
        next++;
    }
}
