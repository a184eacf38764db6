# shellcheck shell=bash
# Control-flow integrity lets right virtual and indirect calls through, and traps on wrong ones, at every level.
files <<'EOF'
--- types.h
struct Base { virtual int get(); };
struct Derived : Base { int get() override; };
struct Stranger { virtual int get(); };
void *object(bool is_right), *function(bool is_right);
--- main.cpp
#include <stdio.h>
#include <stdlib.h>
#include "types.h"
int (*volatile from_libc)(const char *) = atoi;
int main(int, char **words) {
    int first = static_cast<Base *>(object(words[1][0] != 'v'))->get();
    int second = reinterpret_cast<int (*)(int)>(function(words[1][0] != 'i'))(first);
    printf("%d %d %d", first, second, from_libc("3"));
}
--- types.cpp
#include "types.h"
int Base::get() { return 0; }
int Derived::get() { return 1; }
int Stranger::get() { return 1; }
static int right(int x) { return x + 1; }
static unsigned wrong(unsigned x) { return x + 1; }
void *object(bool is_right) { return is_right ? (void *)new Derived : new Stranger; }
void *function(bool is_right) { return is_right ? (void *)right : (void *)wrong; }
EOF
traps() {
    local status=0
    (ulimit -c 0 && exec "$@") || status=$?
    [ "$(kill -l $status)" = ILL ]
}
for form in thin full; do
    cxx -O2 -flto=$form -fvisibility=hidden -fsanitize=cfi-vcall,cfi-icall -fno-sanitize-ignorelist -c main.cpp types.cpp
    for level in 0 2; do
        link_cxx main.o types.o -Wl,--lto-O$level -o app
        prints "1 2 3" ./app right
        traps ./app virtual
        traps ./app indirect
    done
done
