# shellcheck shell=bash
# Section tables are complete, constructors run by priority, and equal functions keep distinct addresses.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- a.c
#include <stdio.h>
extern const int __start_table[], __stop_table[];
__attribute__((used, section("table"))) static const int entry = 1;
__attribute__((constructor(300))) static void third(void) { printf("3"); }
__attribute__((constructor(101))) static void first(void) { printf("1"); }
__attribute__((destructor(101))) static void last(void) { printf("6"); }
int twin(int), same(int (*)(int));
int original(int x) { return x * 3; }
int main(void) {
    int sum = 0;
    for (const int *it = __start_table; it < __stop_table; it++) sum += *it;
    printf(" %d %d %d ", sum, same(original), same(twin));
}
--- b.c
#include <stdio.h>
__attribute__((used, section("table"))) static const int entry = 1, more = 40;
__attribute__((constructor(200))) static void second(void) { printf("2"); }
__attribute__((constructor)) static void fourth(void) { printf("4"); }
__attribute__((destructor(200))) static void earlier(void) { printf("5"); }
int twin(int x) { return x * 3; }
int same(int (*function)(int)) { return function == twin; }
EOF
check() { prints "1234 42 0 1 56" ./app; }
mixed check a.c b.c -ffunction-sections -Wl,--gc-sections,--icf=safe,-z,nostart-stop-gc
