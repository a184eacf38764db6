# shellcheck shell=bash
# The rarer options that the builds of distributions pass.
files <<'EOF'
--- main.c
#include <stdio.h>
int main(void) { puts("hello"); }
--- library.c
int variable = 1;
int function(void) { return variable; }
int (*address(void))(void) { return function; }
--- common.c
int tentative;
--- inline.cpp
inline int shared() { return 1; }
int missing(int);
int user() { return shared() + missing(1); }
--- parts.s
.section .table, "a", @progbits, unique, 1
.byte 1
.section .table, "a", @progbits, unique, 2
.byte 2
.section .notes.big
.fill 4000, 1, 7
--- writable.s
.section .trampoline, "awx"
ret
EOF
cc -g -fPIC -fcommon -c main.c library.c common.c inline.cpp parts.s writable.s
link() { cc --ld-path="$INGOT" "$@"; }
count() { "${@:2}" | grep -Ec -- "$1"; }

link main.o -o app
link main.o -o - >piped
cmp app piped

link main.o -Wl,-z,x86-64-v2 -o app
has 'ISA needed: x86-64-v2' readelf -n app
link main.o -Wl,-z,ibtplt -o app
has endbr64 llvm-objdump-22 -d -j .plt app
lacks IBT readelf -n app
prints hello ./app
link main.o -Wl,-z,mark-plt,-z,now -o app
[ "$(count '^ *0x0*7000000[013] ' readelf -d app)" = 3 ]
has 'JUMP_SLOT.*puts.* \+ [1-9a-f]' readelf -rW app
prints hello ./app
link main.o -Wl,-z,rodynamic -o app
has 'DYNAMIC .* R +0x8' readelf -lW app
prints hello ./app
link main.o -Wl,--execute-only -o app
has 'LOAD .*[0-9a-f]   E 0x' readelf -lW app
prints hello ./app

link main.o -Wl,--error-execstack,--error-rwx-segments -o app
fails link main.o -Wl,-z,execstack,--error-execstack
grep -q 'has an executable stack' errors
fails link main.o writable.o -Wl,--error-rwx-segments
grep -q 'it holds .trampoline' errors
fails link main.o writable.o -Wl,--warn-rwx-segments,--fatal-warnings
link main.o writable.o -Wl,--warn-rwx-segments,--fatal-warnings,--no-warnings

cp common.o again.o
fails link main.o common.o again.o -Wl,--warn-common,--fatal-warnings
grep -q 'multiple common of tentative' errors
fails link main.o inline.o -Wl,--no-demangle
grep -q 'undefined symbol: _Z7missingi' errors

link -shared library.o -Wl,--dynamic-list-data,--audit=watch.so -o library.so
has 'GLOB_DAT.* variable' readelf -rW library.so
lacks ' function' readelf -rW library.so
has 'AUDIT.*watch.so' readelf -d library.so
link main.o library.o -Wl,--dynamic-list-data -o app
has ' variable$' llvm-nm-22 -D app
lacks ' function$' llvm-nm-22 -D app

echo 'void *operator new(unsigned long) { return (void *)8; } int *own() { return new int; } void *user() { return own(); }' >new.cpp
cxx -fPIC -c new.cpp
"$INGOT" -shared new.o --dynamic-list-cpp-new --spare-dynamic-tags=2 -Bgroup -o library.so
has 'JUMP_SLOT.* _Znwm' readelf -rW library.so
lacks own readelf -rW library.so
has 'Flags: GROUP' readelf -d library.so
spare=$(llvm-size-22 -A library.so | awk '$1 == ".dynamic" { print $2 / 16 }')
has "contains $((spare - 2)) entries" readelf -d library.so

echo '.quad variable' | cc -c -xassembler - -o text.o
fails "$INGOT" -shared text.o -z notext --warn-textrel --fatal-warnings
grep -q 'has text relocations' errors

"$INGOT" -r inline.o -o grouped.o
has 'COMDAT' readelf -g grouped.o
"$INGOT" -r inline.o --force-group-allocation -o plain.o
has 'no section groups' readelf -g plain.o
lacks ' AXG ' readelf -SW plain.o

for option in --unique --unique='.tab*'; do
    link main.o parts.o "-Wl,$option" -o app
    [ "$(count ' \.table ' readelf -SW app)" = 2 ]
    prints hello ./app
done
link main.o parts.o -Wl,--shuffle-sections='.table=-1',--compress-sections='.notes.*=zstd' -o app
has ' 0201 ' readelf -x .table app
has 'notes\.big .* C ' readelf -SW app
fails link main.o -Wl,--compress-sections=.text=zlib
grep -q 'cannot compress .text' errors

link main.o parts.o -Wl,--compress-sections='.notes.*=zlib:1' -o fast
link main.o parts.o -Wl,--compress-sections='.notes.*=zlib:0' -o stored
[ "$(stat -c %s fast)" -lt "$(stat -c %s stored)" ]
link main.o -Wl,--compress-debug-sections=zlib:9 -o app
llvm-dwarfdump-22 --verify app

link main.o writable.o -Wl,--remap-inputs='writ*=/dev/null' -o app
lacks trampoline readelf -SW app
echo 'absent.o=main.o # moved' >remap.txt
link -Wl,absent.o,--remap-inputs-file=remap.txt -o app
echo 'from_script = 5;' >default.ld
link main.o -Wl,--default-script=default.ld -o app
has from_script llvm-nm-22 app
