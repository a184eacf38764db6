# shellcheck shell=bash
# Text inputs give the same output however an editor saved them, and wherever they lie.
mkdir clean 'my földer'
cd clean || exit
files <<'END'
--- response
-shared
 -soname "lib one.so"
--- versions
V1 {
 global: first; # kept
 local: *;
};
--- dynamic
{
 first;
};
--- order
second
first
--- script
SECTIONS {
 . = 0x10000; /* code */
 .text : { *(.text*) }
}
--- more.ll
define i32 @third() {
 ret i32 3 ; a comment
}
END
cd ..
echo 'int first(void) { return 1; } int second(void) { return 2; }' >main.c
cc -fPIC -ffunction-sections -c main.c
link() {
    "$INGOT" main.o "@$1/response" --version-script="$1/versions" --dynamic-list="$1/dynamic" --fatal-warnings \
        --symbol-ordering-file="$1/order" -T "$1/script" "$1/more.ll" --strip-all -o "$2"
}
link clean expected

crlf() { sed 's/$/\r/'; }
marked() { printf '\xEF\xBB\xBF' && cat; }
tabs() { sed 's/^ /\t/; s/$/\t/'; }
unfinished() { head -c -1; }
everything() { tabs | crlf | marked | head -c -2; }
for style in crlf marked tabs unfinished everything; do
    for file in clean/*; do $style <"$file" >"my földer/${file#*/}"; done
    link 'my földer' actual
    cmp expected actual
done
