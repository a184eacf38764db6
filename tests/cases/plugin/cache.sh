# shellcheck shell=bash
# A link through the plugin reuses the cache, and gives the same bytes as without it.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
ingot cc -O2 -c main.c twice.c offset.c
link() { ingot cc -O2 -fuse-ld=bfd main.o twice.o offset.o -Wl,--time "$@" 2>report; }
link -Wl,--no-lto-cache -o cold
link -Wl,-plugin-opt=cache-dir=kept -o first
has 'partitions rebuilt' cat report
link -Wl,--thinlto-cache-dir=kept -o second
has 'partitions reused' cat report
lacks 'rebuilt|load libLLVM' cat report
cmp cold second
[ ! -e "$INGOT_CACHE_DIR" ]
