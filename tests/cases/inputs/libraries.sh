# shellcheck shell=bash
# Libraries are found through -l, scripts, the sysroot and #pragma comment(lib).
echo 'int get(void) { return VALUE; }' >get.c
printf '#include <stdio.h>\nint get(void);\nint main(void) { printf("%%d", get()); }' >main.c
mkdir -p root/lib foreign
cc -c main.c
cc -c -DVALUE=1 get.c && llvm-ar-22 rc root/lib/libget.a get.o
link_c -shared -fPIC -DVALUE=2 get.c -o root/lib/libget.so
cc --target=aarch64-linux-gnu -c -DVALUE=3 get.c -o foreign/libget.so
export LD_LIBRARY_PATH=root/lib
check() { link_c main.o "${@:2}" -o app && prints "$1" ./app; }
check 2 -Lforeign -Lroot/lib -lget
check 1 -Lroot/lib -Wl,-Bstatic -lget -Wl,-Bdynamic
check 1 -Lroot/lib -l:libget.a
check 1 -Wl,--sysroot=root,-L=/lib -l:libget.a

printf '/* a stand-in */ OUTPUT_FORMAT(elf64-x86-64)\nSEARCH_DIR("root/lib")\nGROUP ( libget.a, AS_NEEDED ( -lget ) )' >libboth.so
check 1 -L. -lboth
lacks libget llvm-readelf-22 -d app
echo 'INPUT(/lib/libget.a)' >root/lib/librooted.so
check 1 -Wl,--sysroot=root -Lroot/lib -lrooted

echo '#pragma comment(lib, "get")' >pragma.c
check 2 pragma.c -Lroot/lib
fails link_c main.o pragma.c -Lroot/lib -Wl,--no-dependent-libraries -o app
grep -q "undefined symbol: get" errors
