# shellcheck shell=bash
# A list of symbols that an editor or a web page has changed gives the clean file's exports, or an error with the cause.
echo 'int api(void) { return 1; } int café(void) { return 2; } int secret(void) { return 3; }' >lib.c
cc -fPIC -c lib.c
cc --target=arm64-apple-macos13 -c lib.c -o mac.o
elf() { "$INGOT" -shared lib.o "$@" list -o out; }
macho() { "$INGOT" -arch arm64 -macos_version_min 13 -dylib mac.o "$@" list -o out; }
exports() { llvm-nm-22 -j --defined-only "$@" out | xargs; }
# refused CAUSE TEXT COMMAND...
refused() {
    printf '%b' "$2" >list
    fails "${@:3}"
    has "$1" cat errors
}
space='\xC2\xA0'
open='\xE2\x80\x9C'
close='\xE2\x80\x9D'

for text in '# one\r{ api; # two\rcafé; local: *; };\r' '{ api/* one */; café# two\n; local: *; };' \
    "# ${open}any${space}text$close \xFF\n{ api; \"café\"; local: *; };"; do
    printf '%b' "$text" >list
    elf --version-script
    prints "api café" exports -D
done
for option in --version-script --dynamic-list --export-dynamic-symbol-list; do
    for text in '' ' \n' '# nothing\n' '\xEF\xBB\xBF'; do refused 'list is empty' "$text" elf $option; done
    refused 'list:1: a comment is never closed' '{ api; }; /* { secret; };' elf $option
    for text in "{\r${space}a*; };" "{\r\napi ${space}; };" "{\nextern \"C++\" { \"f(int,${space}int)\"; }; };"; do
        refused 'list:2: a no-break space' "$text" elf $option
    done
    refused 'list:1: a curly quote' "{ ${open}api$close; };" elf $option
    refused 'list:1: a curly quote' "{ extern ${open}C++$close { api; }; };" elf $option
    refused 'list:1: a stray quote' "{ 'api'; };" elf $option
    refused 'list:1: an invisible character' '{ api\xE2\x80\x8B; };' elf $option
    refused 'list:1: the text is not UTF-8' '{ \xA0api; };' elf $option
done
refused 'list:1: a no-break space' "VERSION { { local:$space*; }; }" elf -T
for option in --retain-symbols-file --symbol-ordering-file; do
    refused 'list:2: a no-break space' "api\rsecret$space" elf $option
done

printf '# one\r_api # two\r_café\r' >list
macho -exported_symbols_list
prints "_api _café" exports -g
# As with ld64, an empty list is the way to export nothing.
: >list
macho -exported_symbols_list
prints "" exports -g
for option in -exported_symbols_list -unexported_symbols_list -order_file; do
    refused 'list:2: a no-break space' "_api\r\n_sec*$space" macho $option
    refused 'list:1: a curly quote' "${open}_secret$close" macho $option
    refused 'list:2: a byte order mark' '_api\n\xEF\xBB\xBF_secret' macho $option
done
