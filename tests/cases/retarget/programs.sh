# shellcheck shell=bash
# A retargeted program needs nothing of its build, uses the new CPU, and behaves as before.
mkdir build-folder
cd build-folder || exit
files <<'END'
--- sum.cpp
#include <stdexcept>
thread_local int calls;
int sum(const int *values, int count) {
    if (count < 0) throw std::runtime_error("negative");
    int total = calls++;
    for (int i = 0; i < count; i++) total += values[i] * values[i];
    return total;
}
--- native.c
extern char **environ;
int __real_puts(const char *);
int __wrap_puts(const char *text) { return environ ? __real_puts(text) : 0; }
--- main.cpp
#include <cstdio>
#include <iostream>
#include <vector>
int sum(const int *, int);
static struct Early { Early() { puts("early"); } } early;
extern "C" int run(int n) {
    std::vector<int> values(1000 * n, 3);
    std::cout << sum(values.data(), values.size()) << '\n';
    try { sum(nullptr, -n); } catch (std::exception &error) { std::cout << error.what() << '\n'; }
    return 0;
}
int main(int n, char **) { return run(n); }
--- exports.map
V1 { global: run; local: *; };
END
expected=$'early\n9000\nnegative'
cxx -O2 -g -fPIC -flto=thin -c "$PWD/main.cpp" "$PWD/sum.cpp"
cc -O2 -g -fPIC -c "$PWD/native.c"
"$INGOT" ar rc libnative.a native.o
store() { link_cxx "$PWD"/{main.o,sum.o,libnative.a} -Wl,--wrap=puts,--store-bitcode,--gc-sections "$@"; }
store -o ../pie
store -no-pie -s -o ../stripped
store -static -s -o ../static
store -shared -Wl,--version-script="$PWD/exports.map",-soname,librun.so -o ../librun.so
link_cxx main.o sum.o libnative.a -Wl,--wrap=puts,--gc-sections,--lto-backend=llvm -o ../plain
cd .. && rm -r build-folder
retarget() { PATH='' "$INGOT" retarget "$@"; }
code() { llvm-objdump-22 -d "$1"; }

# Storing changes none of libLLVM's code.
code_and_data() { llvm-size-22 "$1" | awk 'END { print $1, $2 }'; }
prints "$(code_and_data plain)" code_and_data pie
has 'compiled for +x86-64, as first linked' retarget pie --info
for program in pie stripped static; do
    retarget $program --cpu=x86-64-v3 -o $program.v3
    has 'vpmulld.*ymm' code $program.v3
    prints "$expected" qemu-x86_64 -cpu max ./$program.v3
    retarget $program -o $program.native
    prints "$expected" ./$program.native
done
lacks ymm code pie
for table in --needed-libs --version-info; do
    diff <(llvm-readelf-22 $table pie | grep -o 'lib.*\|GLIBC[^ ]*' | sort -u) <(llvm-readelf-22 $table pie.v3 | grep -o 'lib.*\|GLIBC[^ ]*' | sort -u)
done
llvm-dwarfdump-22 --verify --quiet pie.v3
has 'sum.cpp' llvm-dwarfdump-22 --debug-line pie.v3
python3 "$TESTS/cases/retarget/container.py" unpack stripped >unpacked
has '^GLIBC_2' strings unpacked
lacks "build-folder|$PWD" strings unpacked

retarget librun.so --cpu=x86-64-v2 --lto-O3
has 'run@@V1' llvm-nm-22 -D librun.so
lacks ' T (main|_Z3sum)' llvm-nm-22 -D librun.so
echo 'int run(int); int main(void) { return run(1); }' | link_c -xc - -xnone -L. -lrun -Wl,-rpath,"$PWD" -o user
prints "$expected" ./user

# In place, through a link, and back again; the cache has seen this before.
cp pie installed && chmod 2751 installed && ln -s installed link
[ "$(id -u)" != 0 ] || { chown 1234:5678 installed && chmod 2751 installed; }
before=$(stat -c '%a %u %g' installed)
retarget link --cpu=x86-64-v2 --features=+avx2
has 'compiled for +x86-64-v2 \+avx2' retarget installed --info
has ymm code installed
retarget link --cpu=x86-64-v3 --time 2>report
lacks rebuilt cat report
cmp installed pie.v3
prints "$before" stat -c '%a %u %g' installed
test -L link

retarget installed --strip-bitcode
prints "$expected" ./installed
fails retarget installed
has 'installed holds no stored bitcode' cat errors
lacks '\.ingot-' ls -a
