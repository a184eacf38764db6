# shellcheck shell=bash
# --why-live gives the shortest chain through bitcode and native code, and says what became of the rest.
# shellcheck source=tests/cases/explain/program.bash
source "$TESTS/cases/explain/program.bash"
why() { link_c main.o relay.o libparts.a -o app -Wl,--why-live="$1" "${@:2}" | sed 's|(/.*/|(|'; }
link_c main.o relay.o libparts.a -o plain
prints 'imported symbol: puts (libc.so.6)
>>> referenced by leaf (libparts.a(leaf.o))
>>> referenced by native (libparts.a(native.o))
>>> referenced by main (main.o)
>>> referenced by _start (Scrt1.o)
>>> it is the entry point' why puts
cmp app plain
has '^>>> inlined into main \(main.o\)' why 'rel?y'
has '^>>> merged into twin_a' why twin_b
has '^>>> in one section or group with' why neighbour -Wl,--gc-sections
prints $'removed symbol: forgotten (relay.o)\n>>> nothing in the output needs it' why forgotten
has '^>>> an option or a script names it' why unused -Wl,-u,unused
has '^>>> it is exported' why forgotten -rdynamic
has 'gc-sections would remove it' why unused unused.o
has '^removed symbol: unused' why unused unused.o -Wl,--gc-sections
why absent 2>warnings
has 'no symbol matches absent' cat warnings

echo 'namespace ns { [[gnu::noinline]] void start(int n) { asm(""); } } int n = (ns::start(1), 0); int main() {}' >init.cpp
has 'it runs at start-up' link_cxx -O2 init.cpp -ffunction-sections -Wl,--why-live=ns::start
