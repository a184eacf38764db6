# shellcheck shell=bash
# gdb finds names through --gdb-index, with or without the compiler's lists, and --debug-names gives one valid index.
files <<'EOF'
--- shapes.cpp
namespace shapes {
struct Box { int side; int area() const; static int made; };
enum Colour { Red, Green };
int Box::made;
Colour colour = Green;
__attribute__((noinline)) int Box::area() const { made++; return side * side * colour; }
}
int measure(int side) { return shapes::Box{side}.area(); }
--- main.cpp
int measure(int);
static volatile int tally;
int main(int n, char **) { tally = measure(n); return tally - 1; }
EOF
ask() { gdb -nx -batch -ex "$1" app 2>&1; }
for flags in -fno-lto "-fno-lto -ggnu-pubnames -gz" "-fno-lto -gdwarf-4" "-fno-lto -gsplit-dwarf" -flto=thin "-flto -ggnu-pubnames"; do
    read -ra words <<<"$flags"
    cxx -O1 -g "${words[@]}" -c shapes.cpp main.cpp
    cxx --ld-path="$INGOT" shapes.o main.o -Wl,--gdb-index,--compress-debug-sections=zlib -o app
    ./app
    lacks gnu_pub llvm-readelf-22 -S app
    has '\.gdb_index: version 7' ask 'maint print objfiles'
    has 'shapes\.cpp' ask 'info line shapes::Box::area'
    has 'shapes\.cpp' ask 'info line measure'
    has 'int side' ask 'ptype shapes::Box'
    has 'volatile int' ask 'whatis tally'
    has 'shapes\.cpp' ask "info line *0x$(llvm-nm-22 app | awk '/4area/ { print $1 }')"
done

# The same names as lld's index has.
names() { llvm-dwarfdump-22 --gdb-index "$1" | sed -n 's/.*String name: \(.*\), CU vector.*/\1/p' | sort | grep .; }
cxx -O1 -g -ggnu-pubnames -c shapes.cpp main.cpp
link_cxx shapes.o main.o -Wl,--gdb-index -o app
cxx -fuse-ld=lld shapes.o main.o -Wl,--gdb-index -o theirs
diff <(names theirs) <(names app)

for flags in -fno-lto "-fno-lto -fdebug-types-section" -flto=thin; do
    read -ra words <<<"$flags"
    cxx -O1 -g -gpubnames "${words[@]}" -c shapes.cpp
    cxx -O1 -g -gpubnames -c main.cpp
    cxx --ld-path="$INGOT" shapes.o main.o -Wl,--debug-names,--fatal-warnings -o app
    [ "$(llvm-dwarfdump-22 --debug-names app | grep -c '^Name Index')" = 1 ]
    llvm-dwarfdump-22 --verify --debug-names app
    has 'DW_TAG_subprogram' llvm-dwarfdump-22 --find=measure app
    has 'DW_TAG_variable' llvm-dwarfdump-22 --find=tally app
done
