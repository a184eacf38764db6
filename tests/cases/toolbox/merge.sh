# shellcheck shell=bash
# Merged modules behave as linked ones do, and have the symbols that llvm-link gives them.
files <<'END'
--- a.cpp
#include <stdio.h>
struct Pair { int a; };
static int own(Pair p) { return p.a; }
inline int counter() { static int count; return ++count; }
__attribute__((weak)) int choice() { return 1; }
__attribute__((constructor)) static void start() { printf("a "); }
int other();
int main() { counter(); int sum = own({10}) + other(); printf("%d %d %d\n", sum, choice(), counter()); }
--- b.cpp
#include <stdio.h>
namespace { struct Pair { long a, b; }; }
static int own(Pair p) { return p.b; }
inline int counter() { static int count; return ++count; }
int choice() { return 2; }
__attribute__((constructor)) static void start() { printf("b "); }
int other() { return own({0, 100}) + counter(); }
END
cxx -g -fPIC -emit-llvm -c a.cpp -o a.bc
cxx -g -fPIC -emit-llvm -S b.cpp -o b.ll
"$INGOT" merge a.bc b.ll -o both.bc
"$INGOT" merge -S a.bc b.ll -o both.ll
llvm-link-22 a.bc b.ll -o peer.bc
prints "$(llvm-nm-22 -g peer.bc)" llvm-nm-22 -g both.bc
for merged in both.bc both.ll; do
    cxx "$merged" -o app
    prints 'a b 112 2 3' ./app
done

fails "$INGOT" merge b.ll b.ll -o twice.bc
has 'duplicate symbol: other\(\)' cat errors
[ ! -e twice.bc ]

# flag NAME BEHAVIOUR VALUE
flag() { echo "!llvm.module.flags = !{!0} !0 = !{i32 $2, !\"level\", i32 $3}" >"$1.ll"; }
flag low 7 1 && flag high 7 2
has '"level", i32 2' "$INGOT" merge -S low.ll high.ll
flag low 1 1 && flag high 1 2
fails "$INGOT" merge low.ll high.ll
has 'disagree on the flag "level"' cat errors
