# shellcheck shell=bash
# Entries between __start_ and __stop_ all stay, in input order, though nothing names them and two are equal.
files <<'EOF'
--- main.c
#include <stdio.h>
extern const int __start_entries[], __stop_entries[];
extern int __start_counters[];
__attribute__((section("counters"))) int counter = 1;
int main(void) {
    for (const int *entry = __start_entries; entry < __stop_entries; entry++) printf("%d ", *entry);
    *(volatile int *)__start_counters = 5;
    printf("%d", *(volatile int *)&counter);
}
--- a.c
__attribute__((section("entries"), used, retain)) static const int entry = 1;
--- b.c
__attribute__((section("entries"))) const int unnamed = 2, equal = 2;
EOF
optimized "1 2 2 5" main.c a.c b.c
optimized "2 2 1 5" main.c b.c a.c
