# shellcheck shell=bash
# One copy of each inline function and its static variable survives, with the unwind data of that copy.
echo 'inline int next() { static int n; if (n == 2) throw n; return ++n; }' >next.h
printf '#include "next.h"\nint other() { return next(); }' >other.cpp
cat >main.cpp <<'EOF'
#include <cstdio>
#include "next.h"
int other();
int main() { try { next(); other(); other(); } catch (int n) { std::printf("%d", n); } }
EOF
cxx -g -c main.cpp
g++ -g -c other.cpp
for order in "main.o other.o" "other.o main.o"; do
    # shellcheck disable=SC2086
    link_cxx $order -o app
    prints 2 ./app
    prints 1 grep -c ' _Z4nextv$' <(llvm-nm-22 app)
done
