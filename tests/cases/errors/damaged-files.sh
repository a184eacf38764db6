# shellcheck shell=bash
# No change to a byte of an object, an archive or a shared library makes the linker crash.
cat >main.cpp <<'EOF'
extern "C" int puts(const char *);
thread_local int count;
inline int shared() { return puts("text") + count; }
int (*pointer)() = shared;
int run() { try { return shared(); } catch (...) { return 0; } }
EOF
cxx -fPIC -ffunction-sections -c main.cpp
llvm-ar-22 rc archive.a main.o
echo 'int data = 1; int puts(const char *); int get(void) { return puts(""); }' >library.c
echo 'V1 { *; };' >versions
link_c -shared -fPIC -s -nostartfiles library.c -Wl,--version-script=versions -o library.so
echo 'extern int data; int get(void); int _start(void) { return data + get(); }' >user.c
cc -fno-pic -c user.c
link() { survives_damage "$1" damaged.o "${@:2}" --eh-frame-hdr --threads=1 damaged.o -o out; }
link main.o -shared
SEED=$((${SEED:-1} + 1)) link main.o -shared --gc-sections --icf=all --pack-dyn-relocs=relr -Map=map
link main.o -pie -z undefs --icf=safe
link archive.a -shared --whole-archive
link library.so user.o

cxx -O1 -g -fPIC -flto=thin -c main.cpp -o bitcode.o
link bitcode.o -shared
