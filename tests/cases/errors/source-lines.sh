# shellcheck shell=bash
# Errors and maps name the original input and its source line, never what LTO made of it.
files <<'EOF'
--- main.c
int one(int), two(int);
int main(int count, char **words) { return one(count) + two(count); }
--- one.c
int missing(int);
__attribute__((noinline)) static int helper(int x) { return missing(x) + 1; }
int one(int x) { return helper(x) * helper(x + 1); }
--- two.c
int absent(int);

__attribute__((noinline)) static int helper(int x) { return x * x * x + absent(x); }
__attribute__((always_inline)) int two(int x) { return helper(x) + absent(0); }
--- rest.c
int missing(int x) { return x; }
int absent(int x) { return x; }
EOF
cc -g -c rest.c
for flags in "-fno-lto -gdwarf-4" "-fno-lto -g -gz" "-flto=thin -g"; do
    # shellcheck disable=SC2086
    cc -O2 -ffunction-sections $flags -c main.c one.c two.c
    rm -f libparts.a && llvm-ar-22 rc libparts.a one.o two.o
    fails link_c main.o libparts.a
    grep -Fq "referenced by libparts.a(one.o), in helper, at one.c:2" errors
    grep -Fq "referenced by libparts.a(two.o), in helper, at two.c:3" errors
    grep -Eq "referenced by libparts.a\(two.o\), in.*, at two.c:4" errors
    link_c main.o libparts.a rest.o -Wl,-Map=map,--cref -o app
    grep -FA1 "libparts.a(one.o):(.text.helper)" map | grep -q "helper at one.c:2"
    grep -FA1 "libparts.a(two.o):(.text.helper)" map | grep -q "helper at two.c:3"
    grep -A1 "^missing  *rest.o" map | grep -Fq "libparts.a(one.o)"
done
fails link_c main.o libparts.a rest.o rest.o
grep -q "defined in rest.o, at rest.c:2" errors
