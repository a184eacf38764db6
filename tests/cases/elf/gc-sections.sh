# shellcheck shell=bash
# Unreachable sections go, with their unwind data; retained, bounded and linked sections stay.
cat >main.cpp <<'EOF'
#include <cstdio>
extern "C" {
void missing();
void dead_function() { try { missing(); } catch (int) {} }
int dead_data = 1;
__attribute__((retain, used)) void retained() {}
void named_by_option() {}
__attribute__((section("table"))) int first = 20, second = 22;
__attribute__((section("orphans"))) int dead_orphan = 1;
extern int __start_table[], __stop_table[];
}
int main() {
    int sum = 0;
    for (int *p = __start_table; p != __stop_table; p++) sum += *p;
    try { throw sum; } catch (int n) { std::printf("%d", n); }
}
EOF
cxx -ffunction-sections -fdata-sections -fpatchable-function-entry=1 -c main.cpp
link_cxx -Wl,--gc-sections,-u,named_by_option,--print-gc-sections main.o -o app >removed
prints 42 ./app
grep -Fq "main.o:(.gcc_except_table.dead_function)" removed
lacks "dead_|missing" llvm-nm-22 app
has retained llvm-nm-22 app
has named_by_option llvm-nm-22 app
# One entry for each of the three functions that are left.
has "__patchable_function_entries +24 " llvm-size-22 -A app

cxx --ld-path="$(command -v ld.lld-22)" -Wl,--gc-sections,-u,named_by_option,-z,nostart-stop-gc main.o -o reference
count_fdes() { llvm-dwarfdump-22 --eh-frame "$1" | grep -c ' FDE '; }
prints "$(count_fdes reference)" count_fdes app
loaded_size() { size "$1" | awk 'NR == 2 { print $1 + $2 }'; }
[ "$(loaded_size app)" -le "$(loaded_size reference)" ]

fails link_cxx main.o -o app
grep -q "undefined symbol: missing" errors
