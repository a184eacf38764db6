# shellcheck shell=bash
# ThreadSanitizer sees a race in inlined code, and both kinds of coverage count across files.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- a.c
#include <pthread.h>
#include <unistd.h>
void bump(void);
static void *run(void *unused) { bump(); return unused; }
int main(void) { pthread_t thread; pthread_create(&thread, 0, run, 0); usleep(20000); bump(); pthread_join(thread, 0); }
--- b.c
int counter;
void bump(void) { counter++; }
void never(void) { counter--; }
EOF
link_c -O2 -flto=thin -fsanitize=thread a.c b.c -o app
TSAN_OPTIONS=exitcode=1:symbolize=0 fails setarch -R ./app
grep -q "data race" errors

check() {
    LLVM_PROFILE_FILE=counts.profraw ./app
    llvm-profdata-22 merge counts.profraw -o counts.profdata
    has '^ +2\| +2\|void bump' llvm-cov-22 show app -instr-profile=counts.profdata b.c
    grep -Eq '^ +3\| +0\|void never' .output
}
mixed check a.c b.c -fprofile-instr-generate -fcoverage-mapping

cc -O2 -flto=thin --coverage -c a.c b.c
link_c -flto=thin --coverage a.o b.o -o app
./app
has '^ +2: +2:void bump' llvm-cov-22 gcov -t b.c
