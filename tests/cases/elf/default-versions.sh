# shellcheck shell=bash
# --default-symver versions what a script leaves without a version, as GNU ld does, and -L finds the script.
mkdir maps
echo 'V1 { global: named; local: inner; };' >maps/exports.map
echo 'int data = 4; int named(void) { return 1; } int plain(void) { return data; } int inner(void) { return 3; }' >lib.c
echo 'int named(void), plain(void); int main(void) { return named() + plain() - 5; }' >main.c
exports() { llvm-nm-22 -D --defined-only "$1" | awk '$2 != "A" { print $3 }'; }
flags=(-O2 -fPIC -shared -Lmaps '-Wl,--version-script=exports.map,--default-symver,-soname,libdoc.so.4' lib.c)

cc "${flags[@]}" -fuse-ld=bfd -o peer.so
has '^plain@@libdoc.so.4$' exports peer.so
link_c "${flags[@]}" -flto=thin -o libdoc.so.4
prints "$(exports peer.so)" exports libdoc.so.4
link_c main.c libdoc.so.4 -o app
LD_LIBRARY_PATH=. ./app
has 'plain@libdoc.so.4' llvm-nm-22 -D app

cc "${flags[@]}" -flto=thin --ld-path="$INGOT" -Wl,--store-bitcode -o stored.so
rm -r maps
"$INGOT" retarget stored.so --cpu=x86-64-v2
prints "$(exports peer.so)" exports stored.so
