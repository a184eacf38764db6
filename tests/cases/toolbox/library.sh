# shellcheck shell=bash
# The two examples of the library: a front end, and a linker with a pass of its own.
(cd "$TESTS/.." && cargo build --quiet --profile "$PROFILE" --workspace --examples)
built=$(dirname "$BUILT_INGOT")/examples
examples=$TESTS/../examples

"$built/tiny" "$examples/tiny/numbers.tiny" numbers.o
opt-22 -passes=verify -disable-output numbers.o
link_c -O2 -flto "$examples/tiny/main.c" numbers.o -Wl,--lto-print-changes -o app >changes
prints '111 37' ./app
changed 'inlined half into step'
changed 'inlined step into main'
echo 'fn f(a) = a fn g() = f(1, 2)' >wrong.tiny
fails "$built/tiny" wrong.tiny wrong.o
has 'invalid IR in g' cat errors

echo 'int twice(int x) { return 2 * x; }' >lib.c
echo 'int twice(int); int main(int n, char **v) { return twice(twice(n)) - 4; }' >main.c
cc -O2 -g -flto -c lib.c main.c
# What the plain linker has cached must not stand in for the new pass.
link_c lib.o main.o -o app
prints '' ./app
cc -Wl,--no-lto-fallback,--lto-verify-each --ld-path="$built/custom-pass" lib.o main.o -o app
prints $'enter main\nenter twice\nenter twice' ./app
