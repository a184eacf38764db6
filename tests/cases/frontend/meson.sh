# shellcheck shell=bash
# A Meson project with static and shared libraries and b_lto.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
files <<'END'
--- meson.build
project('small', 'c')
assert(not meson.get_compiler('c').has_function('no_such_function'))
executable('app', 'main.c', link_with: [static_library('twice', 'twice.c'), shared_library('offset', 'offset.c')])
END
set_up
export CC=ingot-cc AR=ingot-ar NM=ingot-nm
has 'C linker .* ld.lld' meson setup build --buildtype=release -Db_lto=true -Db_lto_mode=thin
has 'ingot-ar csrDT libtwice.a' ninja -C build -v
optimized_across_files build/app
linked_by_ingot build/app
has '^offset T' cat build/liboffset.so.p/liboffset.so.symbols
