# shellcheck shell=bash
# Every text input of both linkers may be UTF-16 or end its lines in CR, and names that are not UTF-8 stay as they are.
mkdir clean saved
echo 'int first(void) { return 1; } int café(void) { return 2; } int secret(void) { return 3; }' >lib.c
echo 'int outside(void); int user(void) { return outside(); }' >user.c
cc -fPIC -ffunction-sections -c lib.c
cc --target=arm64-apple-macos13 -c lib.c -o mac.o
cc --target=arm64-apple-macos13 -c user.c
cd clean || exit
files <<'END'
--- response
-shared
-soname libcafé.so
--- versions
V1 { # naïve
 global: first; café;
 local: *;
};
--- order
café
first
--- script
SECTIONS {
 INCLUDE included
}
--- included
. = 0x10000; /* naïve */
.text : { *(.text*) }
--- implicit
INPUT(lib.o)
--- more.ll
define i32 @third() { ret i32 3 }
--- objects
mac.o
user.o
--- exports
_café # naïve
_user
END
cat >outside.tbd <<'END'
--- !tapi-tbd
tbd-version: 4
targets: [ arm64-macos ]
install-name: /usr/lib/libcafé.dylib
exports:
  - symbols: [ _outside ]
...
END
cd ..
link() {
    "$INGOT" "@$1/response" "$1/implicit" "$1/more.ll" -L"$1" -T script --version-script="$1/versions" \
        --symbol-ordering-file="$1/order" --retain-symbols-file="$1/order" --fatal-warnings -o "$1.so"
    "$INGOT" -arch arm64 -macos_version_min 13 -dylib -final_output lib -filelist "$1/objects" "$1/outside.tbd" \
        -exported_symbols_list "$1/exports" -o "$1.dylib"
}
link clean
has 'café@@V1' llvm-nm-22 -D clean.so
lacks secret llvm-nm-22 -D clean.so
prints $'_café\n_user' llvm-nm-22 -gj --defined-only clean.dylib

little() { printf '\xFF\xFE' && sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16LE; }
big() { printf '\xFE\xFF' && iconv -f UTF-8 -t UTF-16BE; }
returns() { tr '\n' '\r'; }
for style in little big returns; do
    for file in clean/*; do $style <"$file" >"saved/${file#*/}"; done
    link saved
    cmp clean.so saved.so
    cmp clean.dylib saved.dylib
done

# Latin-1 in a comment means nothing, and in the name of a file or of a script's symbol it is the name.
cp clean/* saved
sed -i 's/naïve/na\xEFve/' saved/{versions,included,exports}
link saved
cmp clean.so saved.so
cmp clean.dylib saved.dylib
cp lib.o $'caf\xE9.o'
printf '\xEF\xBB\xBFINPUT(caf\xE9.o) "na\xEFve" = first;' >$'script\xE9'
printf '\xEF\xBB\xBF-shared script\xE9' >response
"$INGOT" @response -o latin.so
llvm-nm-22 -Dj latin.so | LC_ALL=C grep -x $'na\xEFve'

# Half of a surrogate pair has no UTF-8 form, and must not become some other name.
printf '\xFF\xFEf\0\0\xD8\n\0' >damaged
fails "$INGOT" -shared lib.o --symbol-ordering-file damaged
has 'damaged:1: a replacement character' cat errors
