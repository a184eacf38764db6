# shellcheck shell=bash
# Inline functions, their statics, explicit instantiations and vtables exist once, whichever side is native.
# shellcheck source=tests/cases/corners/matrix.bash
source "$TESTS/cases/corners/matrix.bash"
files <<'EOF'
--- shared.h
#include <stdio.h>
inline int next() { static int count; return ++count; }
inline int first = next();
template <class T> struct Box { static int made; Box() { made++; } virtual ~Box() {} virtual int size() { return sizeof(T); } };
template <class T> int Box<T>::made = 10;
extern template struct Box<long>;
inline thread_local int per_thread = next();
Box<long> *make(); Box<char> *make_small(); void *address(); int from_other();
--- a.cpp
#include "shared.h"
int main() {
    Box<long> own;
    Box<char> small;
    int sizes = make()->size() + make_small()->size(), mine = per_thread, theirs = from_other();
    printf("%d %d %d %d %d %d %d", first, sizes, own.made, small.made, address() == (void *)next, mine, theirs);
}
--- b.cpp
#include "shared.h"
template struct Box<long>;
Box<long> *make() { return new Box<long>; }
Box<char> *make_small() { return new Box<char>; }
void *address() { return (void *)next; }
int from_other() { return per_thread + next(); }
EOF
check() { prints "1 9 12 12 1 2 5" ./app; }
mixed check a.cpp b.cpp -Wl,--gc-sections
