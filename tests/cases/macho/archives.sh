# shellcheck shell=bash
# Archives, universal files and frameworks give up the members that are needed, or that options force.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
target x86_64:13
files <<'END'
--- main.c
#include <stdio.h>
int first(void);
int main(void) { printf("%d\n", first()); }
--- first.c
int second_with_a_long_name(void);
int first(void) { return second_with_a_long_name() + 1; }
--- second_with_a_long_name.c
int second_with_a_long_name(void) { return 6; }
--- unused.c
#include <stdio.h>
__attribute__((constructor)) static void announce(void) { printf("forced "); }
--- other.c
int first(void) { return 100; }
--- asks.s
.linker_option "-lparts"
.linker_option "-framework", "Absent"
END
mac_cc -O2 -c main.c second_with_a_long_name.c unused.c other.c asks.s
mac_cc -O2 -flto -c first.c
members=(first.o second_with_a_long_name.o unused.o)
"$INGOT" ar rc libparts.a "${members[@]}"
for linker in mac_link mac_lld; do
    $linker libparts.a main.o -o app
    prints 7 mac_run app
done
for forcing in -Wl,-force_load,libparts.a -Wl,-all_load; do
    mac_link main.o libparts.a libparts.a "$forcing" -o app
    prints "forced 7" mac_run app
done
has '^_first forced load of libparts.a\(first.o\)' mac_link main.o libparts.a -Wl,-why_load -o app
mac_link main.o asks.o -L. -o app
prints 7 mac_run app

# The first archive or dylib that has a name supplies it.
mac_link -dynamiclib other.o -o libother.dylib
mac_link main.o libother.dylib libparts.a -o app
prints 100 mac_run app
mac_link main.o libparts.a libother.dylib -Wl,-dead_strip_dylibs -o app
prints 7 mac_run app
lacks libother dump --dylibs-used app

mac_link -dynamiclib main.o -L. -Wl,-hidden-lparts,-export_dynamic -o libhidden.dylib
prints _main llvm-nm-22 -gUj libhidden.dylib

# A universal framework, whose other part must not be chosen.
cpu=arm64 mac_cc -c other.c -o arm.o
llvm-libtool-darwin-22 -static arm.o -o arm.a
llvm-libtool-darwin-22 -static "${members[@]}" -o x86.a
mkdir Parts.framework
llvm-lipo-22 -create arm.a x86.a -output Parts.framework/Parts
llvm-lipo-22 -create arm.o other.o -output both.o
mac_link main.o -F. -framework Parts -o app
prints 7 mac_run app
mac_link main.o both.o -o app
prints 100 mac_run app

# Code generation calls a function that is bitcode in an archive.
files <<'END'
--- divide.c
int main(int count, char **arguments) { return (((unsigned __int128)count << 70) + 5) / (count + 2) != 9; }
--- helper.c
unsigned __int128 __udivti3(unsigned __int128 a, unsigned __int128 b) { return 9; }
END
mac_cc -O2 -flto -c divide.c helper.c
llvm-ar-22 rc libhelper.a helper.o
mac_link divide.o libhelper.a -o app
mac_run app
