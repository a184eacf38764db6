# shellcheck shell=bash
# Code that is not position-independent shares one address with a library for each variable and function.
cat >library.c <<'EOF'
int counter __attribute__((aligned(128))) = 5;
extern int other_name __attribute__((alias("counter")));
const int limit = 7;
int read_other(void) { return other_name; }
void *address_of_read(void) { return read_other; }
EOF
cat >main.c <<'EOF'
#include <stdio.h>
extern int counter; extern const int limit;
int read_other(void); void *address_of_read(void);
int main(void) {
    counter += limit;
    printf("%d %d %d", read_other(), address_of_read() == (void *)read_other, (int)((long)&counter % 128));
}
EOF
link_c -fPIC -shared library.c -o library.so
cc -fno-pic -c main.c
for binding in lazy now; do
    link_c -no-pie -Wl,-z,$binding main.o ./library.so -o app
    prints "12 1 0" ./app
done
has '\.bss\.rel\.ro.* limit$' llvm-objdump-22 -T app
fails link_c -no-pie -Wl,-z,nocopyreloc main.o ./library.so -o app
grep -q "counter needs a copy relocation" errors
