# shellcheck shell=bash
# Weak definitions and imports, re-exports, bundles and export lists mean at run time what they should, through LTO.
# shellcheck source=tests/macho/helpers.sh
source "$TESTS/macho/helpers.sh"
files <<'END'
--- main.c
#include <dlfcn.h>
#include <stdio.h>
int gone(void) __attribute__((weak_import)), present(void) __attribute__((weak_import));
int optional(void) __attribute__((weak_import)), inner(void), calls_hook(void), *shared_address(void);
extern int gone_data __attribute__((weak_import));
__attribute__((weak)) int shared;
int hook(void) { return 2; }
int offered(void) { return 30; }
int main(void) {
  printf("%d %d %d %d ", gone ? gone() : -1, present ? present() : -1, optional ? optional() : -1, &gone_data != 0);
  int (*plugin)(void) = dlsym(dlopen("plugin.bundle", RTLD_NOW), "plugin");
  printf("%d %d %d %d\n", inner(), calls_hook(), shared_address() == &shared, plugin());
}
--- outer.c
__attribute__((weak)) int shared;
__attribute__((weak)) int hook(void) { return 1; }
int calls_hook(void) { return hook(); }
int *shared_address(void) { return &shared; }
int present(void) { return 5; }
int gone(void) { return 6; }
int gone_data;
--- inner.c
int inner(void) { return 9; }
--- optional.c
int optional(void) { return 1; }
--- plugin.c
int offered(void), inner(void);
int plugin(void) { return offered() + inner(); }
--- unexported
# As on an older system.
  _gone*
END
for each in arm64:13 x86_64:11; do
    target "$each"
    mac_cc -O2 -flto -c main.c outer.c inner.c optional.c plugin.c
    for link in mac_link mac_lld; do
        $link -dynamiclib inner.o -install_name @loader_path/libinner.dylib -o libinner.dylib
        $link -dynamiclib optional.o -o liboptional.dylib
        $link -dynamiclib outer.o -Wl,-reexport_library,libinner.dylib -o libouter.dylib
        $link main.o libouter.dylib liboptional.dylib -Wl,-dead_strip,-export_dynamic -o app
        $link -bundle plugin.o -bundle_loader app -Wl,-U,_inner -o plugin.bundle
        prints "6 5 1 1 9 2 1 39" mac_run app
        $link -dynamiclib outer.o -Wl,-reexport_library,libinner.dylib,-unexported_symbols_list,unexported -o libouter.dylib
        rm liboptional.dylib
        prints "-1 5 -1 0 9 2 1 39" mac_run app
        mkdir -p $link
        cp app plugin.bundle libouter.dylib $link
    done
    for file in app plugin.bundle libouter.dylib; do agrees mac_link/$file mac_lld/$file flags dylibs imports exports; done
done

# Without -export_dynamic a program keeps only what a dylib will use in place of its own.
mac_link -dynamiclib outer.o inner.o optional.o -o libouter.dylib
mac_link main.o libouter.dylib -Wl,-dead_strip -o app
prints "$(printf '%s\n' __mh_execute_header _hook _main _shared)" llvm-nm-22 -gUj app

mac_link -dynamiclib outer.o -Wl,-exported_symbol,'_calls_*',-exported_symbol,_present,-alias,_present,_calls_too -o libfew.dylib
prints "$(printf '%s\n' _calls_hook _calls_too _present)" llvm-nm-22 -gUj libfew.dylib
lacks _gone llvm-nm-22 libfew.dylib
mac_link -dynamiclib plugin.o -undefined dynamic_lookup -o libloose.dylib
has '_offered \(dynamically looked up\)' llvm-nm-22 -m libloose.dylib
