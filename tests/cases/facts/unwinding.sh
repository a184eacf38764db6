# shellcheck shell=bash
# The stack unwinds through code that was compiled without exceptions, and runs the clean-ups beyond it.
# shellcheck source=tests/cases/facts/common.bash
source "$TESTS/cases/facts/common.bash"

THREAD='#include <cstdio>
#include <pthread.h>
extern "C" void work(void *);
struct Lock { ~Lock() { std::printf("unlocked"); } };
static void *run(void *flag) { Lock lock; work(flag); return nullptr; }'

for inlining in noinline used; do
    program exit-$inlining unlocked <<END
--- work.c
#include <pthread.h>
__attribute__((noinline)) static void leave(void) { pthread_exit(0); }
__attribute__(($inlining)) void work(void *flag) { if (flag) leave(); }
--- main.cpp
$THREAD
int main() { pthread_t thread; pthread_create(&thread, nullptr, run, &thread); pthread_join(thread, nullptr); }
END
done

# LLVM takes `fgetc` to be nounwind, in C++ too.
for language in c c++; do
    program cancel-$language unlocked <<END
--- work.c -x $language
#include <stdio.h>
#ifdef __cplusplus
extern "C"
#endif
void work(void *stream) { fgetc((FILE *)stream); }
--- main.cpp
$THREAD
#include <unistd.h>
extern "C" void stop(pthread_t);
int main() {
    int ends[2];
    pipe(ends);
    pthread_t thread;
    pthread_create(&thread, nullptr, run, fdopen(ends[0], "r"));
    stop(thread);
    pthread_join(thread, nullptr);
}
--- stop.c -fno-lto
#include <pthread.h>
void stop(pthread_t thread) { pthread_cancel(thread); }
END
done

program callback 'caught 2' <<'END'
--- each.cpp -fno-exceptions
void each(int count, void (*visit)(int)) { for (int i = 0; i < count; i++) visit(i); }
int plain(int x) { return x + 1; }
--- main.cpp
#include <cstdio>
void each(int, void (*)(int));
static void visit(int i) { if (i == 2) throw i; }
volatile int count = 5;
int main() { try { each(count, visit); } catch (int i) { std::printf("caught %d", i); } }
END

# A C function that cannot unwind still spares its callers their landing pads.
program leaf 4 <<'END'
--- leaf.c
__attribute__((noinline)) int twice(int x) { return 2 * x; }
--- main.cpp
extern "C" int twice(int), printf(const char *, ...) noexcept;
volatile int two = 2;
int main() { try { printf("%d", twice(two)); } catch (...) { printf("never"); } }
END
cd leaf || exit
lacks landingpad ir main
