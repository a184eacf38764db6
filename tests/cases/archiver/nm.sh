# shellcheck shell=bash
# nm prints what llvm-nm prints, for every kind of file and in every format.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
varied_objects
clang-14 -fcommon -flto -c kinds.c -o old.o
cc --target=i686-linux-gnu -fcommon -c kinds.c -o elf32.o
cc --target=i686-linux-gnu -flto -c kinds.c -o bitcode32.o
cc --target=riscv64-linux-gnu -g -c classes.cpp -o riscv.o
cc --target=powerpc64-linux-gnu -c classes.cpp -o big-endian.o
echo 'pub static mut N: u8 = 1; pub fn text(n: u8) -> String { n.to_string() }' >rust.rs
rustc --crate-type=lib -Clinker-plugin-lto --emit=obj rust.rs
ingot ar rc all.a ./*.o kinds.c
echo 'V1 { global: *; };' >versions
g++ -shared -fPIC classes.cpp -Wl,--version-script=versions -o libclasses.so

same() { diff <(ingot nm "$@" || echo failed) <(llvm-nm-22 "$@" 2>/dev/null); }
for flags in '' -B -P -j -fsysv -A '-A -P' -g -u --defined-only -W -n -r -S '-S --size-sort' '-t d' --print-armap; do
    # shellcheck disable=SC2086
    same $flags all.a
done
same -gp bitcode.o
same bitcode.o elf.o macho.o
same -a elf.o
same -g classes.o --format=posix -B -u
has ' T space::sides\(int\)$' ingot nm -BCpg a-name-longer-than-fifteen.o
# Meson's question about a shared library.
same --dynamic --extern-only --defined-only --format=posix libclasses.so
same -D libclasses.so "$(gcc -print-file-name=libc.so.6)"

fails ingot nm absent.o kinds.c elf.o >listed
has 'kinds.c is not an object' cat errors
has 'T hidden' cat listed
