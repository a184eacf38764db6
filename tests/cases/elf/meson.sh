# shellcheck shell=bash
# Meson recognises the linker, allows it ThinLTO, and passes no option that it refuses.
files <<'EOF'
--- meson.build
project('sample', 'c', default_options: ['b_lto=true', 'b_lto_mode=thin', 'werror=true', 'buildtype=release'])
executable('app', 'main.c', link_with: shared_library('part', 'part.c', version: '1.0'))
--- part.c
int part(void) { return 0; }
--- main.c
int part(void);
int main(void) { return part(); }
EOF
CC=clang-22 CC_LD=$INGOT meson setup build
ninja -C build
build/app
has "Linker: ingot" llvm-readelf-22 -p .comment build/app
