# shellcheck shell=bash
# Exceptions pass through inlined frames: cleanups run in order, handlers match by type, and rethrows go on.
files <<'EOF'
--- frames.h
#include <stdio.h>
struct Guard { char name; ~Guard() { putchar(name); } };
void raise(int kind);
int cleans(int kind), catches(int kind), rethrows(int kind), plain(int kind);
--- main.cpp
#include "frames.h"
int main(int count, char **) {
    for (int kind = count - 1; kind < 4; kind++) {
        int stage = 0;
        try {
            Guard guard{'m'};
            stage = 1, stage += catches(kind);
            stage += 10, stage += rethrows(kind);
            stage += 100, stage += plain(kind + 1);
        } catch (long) { printf("L%d", stage); } catch (...) { printf("A%d", stage); }
        putchar(' ');
    }
}
--- frames.cpp
#include "frames.h"
#define INLINE __attribute__((always_inline))
INLINE int plain(int kind) { raise(kind); return 1; }
INLINE int cleans(int kind) { Guard guard{'c'}; return plain(kind); }
INLINE int catches(int kind) { Guard guard{'h'}; try { return cleans(kind); } catch (int n) { return n; } }
INLINE int rethrows(int kind) { try { return cleans(kind); } catch (...) { putchar('r'); throw; } }
--- raise.cpp
__attribute__((noinline)) void raise(int kind) { if (kind == 1) throw 5; if (kind == 2) throw 6L; if (kind == 3) throw 'x'; }
EOF
optimized "chcmA113 chcrmA16 chmL1 chmA1 " main.cpp frames.cpp raise.cpp
for callee in catches rethrows plain; do changed "inlined $callee\(int\) into main"; done
