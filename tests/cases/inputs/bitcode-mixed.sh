# shellcheck shell=bash
# Comdats, commons, weak and wrapped symbols resolve alike whichever side is bitcode and whichever comes first.
echo 'inline int next() { static int n; return ++n; }' >next.h
cat >main.cpp <<'EOF'
#include <cstdio>
#include "next.h"
extern "C" { int other(), get(), last(); __attribute__((weak)) int choice() { return 1; } }
int main() { next(); other(); std::printf("%d %d %d %d", next(), choice(), get(), last()); }
EOF
cat >other.cpp <<'EOF'
#include "next.h"
extern "C" {
int other() { return next(); }
int choice() { return 2; }
int __real_get();
int __wrap_get() { return __real_get() + 10; }
}
EOF
echo 'int cells[1]; int get(void) { return ++cells[0]; }' >small.c
echo 'int cells[1000]; int last(void) { return cells[0] + cells[999]; }' >large.c
for forms in "-flto -fno-lto" "-fno-lto -flto" "-flto=thin -flto"; do
    read -r one another <<<"$forms"
    cc -O1 -fno-inline-functions -fcommon "$one" -c main.cpp small.c
    cc -O1 -fno-inline-functions -fcommon "$another" -c other.cpp large.c
    link_cxx main.o other.o small.o large.o -Wl,--wrap=get -o app
    prints "3 2 11 1" ./app
    link_cxx large.o small.o other.o main.o -Wl,--wrap=get -o app
    prints "3 2 11 1" ./app
done
