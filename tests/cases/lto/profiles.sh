# shellcheck shell=bash
# An instrumented program counts every call, inlined or not, and its profile can be used.
files <<'EOF'
--- shared.h
__attribute__((noinline)) inline int shared(int x) { return x % 3 ? x : 0; }
--- main.cpp
#include <stdio.h>
#include "shared.h"
int step(int), rare(int);
int (*volatile pointer)(int) = step;
int main(int count, char **) {
    int sum = shared(count);
    for (int i = 0; i < 1000 * count; i++) sum += i == 500 ? rare(i) : step(i) + pointer(i);
    printf("%d", sum);
}
--- library.cpp
#include "shared.h"
__attribute__((always_inline)) int step(int x) { return shared(x) & 1; }
int rare(int x) { return x * 2; }
EOF
counts() { llvm-profdata-22 show --counts --function="$1" counts.profdata; }
for form in thin full; do
    link_cxx -O2 -flto=$form -fprofile-generate main.cpp library.cpp -o app
    LLVM_PROFILE_FILE=$form.profraw prints 1667 ./app
    llvm-profdata-22 merge $form.profraw -o counts.profdata
    has "Block counts: \[1999[],]" counts shared
    has "Block counts: \[1\]" counts rare
done
cxx -O2 -flto=thin -fprofile-use=counts.profdata -Werror -c main.cpp library.cpp
link_cxx -O2 -flto=thin -fprofile-use=counts.profdata main.o library.o -Wl,--save-temps -o app
prints 1667 ./app
has function_entry_count ir
