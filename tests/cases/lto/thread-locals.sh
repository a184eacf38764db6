# shellcheck shell=bash
# Each thread keeps its own variables when their accessors are inlined and their addresses passed on.
files <<'EOF'
--- main.c
#include <pthread.h>
#include <stdio.h>
int *mine(void), bump(void);
extern _Thread_local int shared, fixed;
static void *run(void *theirs) { bump(); *(int *)theirs += 100 * *mine(); shared = 9; return 0; }
int main(void) {
    pthread_t thread;
    bump(), bump();
    pthread_create(&thread, 0, run, mine());
    pthread_join(thread, 0);
    printf("%d %d %d", *mine(), shared, fixed);
}
--- library.c
static _Thread_local int counter = 5;
_Thread_local int shared = 1, fixed = 3;
int *mine(void) { return &counter; }
int bump(void) { return ++counter; }
EOF
optimized "607 1 3" main.c library.c
changed "inlined mine into run"
optimized "607 1 3" -fPIC main.c library.c
