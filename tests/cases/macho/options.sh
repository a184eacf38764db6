# shellcheck shell=bash
# The rarer options give the load commands and sections that they give with ld64.lld.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- lib.c
int used(void);
__attribute__((section("__OLD,__old"))) int moved = 1;
__attribute__((section("__PLAIN,__plain"))) int plain = 2;
int own(void) { return moved + plain; }
int api(void) { return used() + own(); }
--- used.c
int used(void) { return 1; }
END
mac_cc -c lib.c used.c
for name in weak needed unused; do mac_ld -dylib used.o -o lib$name.dylib; done

# shape LINKER OPTION...: what the options decide, without addresses.
shape() {
    $1 -dynamiclib lib.o -L. -o lib.dylib "${@:2}"
    dump --private-headers lib.dylib | grep -E '^ *(cmd|name|umbrella|path|segname|sectname|maxprot|initprot|[a-z]+ version) ' |
        sed 's/ (offset.*//' | sort
    llvm-nm-22 -m lib.dylib | grep -v dyld_stub_binder | cut -c18-
}
same() {
    shape mac_lld "$@" >theirs
    shape mac_link "$@" >ours
    diff theirs ours
}

same -Wl,-weak-lweak,-needed-lneeded,-lunused,-dead_strip_dylibs,-umbrella,Outer -compatibility_version 2.1 -rpath /a
same -Wl,-lunused,-rename_section,__OLD,__old,__NEW,__new,-sectalign,__NEW,__new,100,-segprot,__NEW,r,r
has 'align 2\^8' dump --private-headers lib.dylib
same -Wl,-lunused,-rename_segment,__PLAIN,__OTHER,-add_empty_section,__DATA,__empty,-no_data_const,-no_uuid
same -Wl,-lunused,-no_function_starts,-no_data_in_code_info,-final_output,final.dylib,-unexported_symbol,_own

# In a flat namespace a dylib's own functions can be replaced, so LTO must leave calls to them.
echo 'int api(void); int used(void) { return 10; } int own(void) { return 20; } int main(void) { return api() != 30; }' >main.c
mac_cc -O2 -flto -fno-inline -c lib.c
mac_link -dynamiclib lib.o -L. -Wl,-flat_namespace,-undefined,suppress,-upward-lunused,-dependency_info,info -o lib.dylib
mac_link main.c lib.dylib -o app
mac_run app
has LC_LOAD_UPWARD_DYLIB dump --private-headers lib.dylib
has 'libunused.dylib$' llvm-strings-22 info
sound lib.dylib
