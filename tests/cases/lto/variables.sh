# shellcheck shell=bash
# Stores to a global that nothing reads are dropped, unless it is volatile or can be reached some other way.
files <<'EOF'
--- main.c
#include <stdio.h>
extern int history[64], escaped, *pointer, seen_by_native;
extern volatile int port;
void record(int);
int native_read(void);
int main(int count, char **words) {
    record(count);
    if (count > 1) pointer = &count;
    printf("%d %d", *pointer, native_read());
}
--- library.c
int history[64], escaped, *pointer = &escaped, seen_by_native;
volatile int port;
void record(int x) { history[x & 63] = x; port = x; escaped = x + 1; seen_by_native = x + 2; }
--- reader.c
extern int seen_by_native;
int native_read(void) { return seen_by_native; }
EOF
cc -O2 -c reader.c
optimized "2 3" main.c library.c reader.o
changed "found history unread"
lacks history llvm-nm-22 app
has "store volatile .*@port" ir
