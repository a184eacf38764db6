# shellcheck shell=bash
# A function that exists only in an old version gets no default one, and a backslash quotes a wildcard, as with lld.
files <<'EOF'
--- library.c
int retired(void) { return 1; }
__asm__(".symver retired, retired@V1");
int kept(void) { return retired(); }
int star(void) __asm__("a*b");
int star(void) { return 2; }
int axb(void) { return 3; }
--- versions.map
V1 { global: retired; kept; a\*b; local: *; };
--- bare.map
V1 { kept; };
EOF
cc -O1 -fPIC -c library.c -o native.o
cc -O1 -fPIC -flto -c library.c -o bitcode.o
exports() { llvm-nm-22 -DUj "$1"; }
for map in versions.map bare.map; do
    cc -fuse-ld=lld -shared native.o -Wl,--version-script=$map -o theirs.so
    for object in native.o bitcode.o; do
        link_c -shared $object -Wl,--version-script=$map -o ours.so
        diff <(exports theirs.so) <(exports ours.so)
        prints retired@V1 grep retired <(exports ours.so)
    done
done
