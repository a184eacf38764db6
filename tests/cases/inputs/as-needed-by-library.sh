# shellcheck shell=bash
# --as-needed keeps a library that another one uses, unless the loader would map it anyway.
# library NAME SOURCE ARGUMENT...
library() { echo "$2" | cc -fuse-ld=lld -shared -fPIC -x c - -x none -L. "${@:3}" -o "lib$1.so"; }
library low 'int low(void) { return 1; }'
library middle 'int low(void); int middle(void) { return low() + 1; }'
library top 'int middle(void); int top(void) { return middle() + 1; }'
library naming 'int middle(void); int top(void) { return middle() + 1; }' -lmiddle
library weak '__attribute__((weak)) int low(void); int top(void) { return low ? 0 : 3; }'
echo 'int top(void); int main(void) { return top() - 3; }' >main.c
echo 'int low(void) { return 1; }' >own.c
export LD_LIBRARY_PATH=$PWD

# needs EXPECTED ARGUMENT...
needs() {
    link_c -O2 main.c -L. -Wl,--as-needed "${@:2}" -o app
    ./app
    prints "$1" needed app
}
needed() { llvm-readelf-22 -d "$1" | sed -En 's/.*NEEDED.*\[lib([a-z]{2,})\.so\]/\1/p' | xargs; }
for form in -fno-lto -flto=thin; do
    needs "top middle low" $form -ltop -lmiddle -llow
    needs "low middle top" $form -llow -lmiddle -ltop -Wl,--gc-sections
    needs "naming low" $form -lnaming -lmiddle -llow
    # Neither a weak reference nor one from a library that is dropped counts.
    needs "weak" $form -lweak -lmiddle -llow
    needs "top middle" $form own.c -ltop -lmiddle -llow
    needs "top middle low" $form own.c -fvisibility=hidden -ltop -lmiddle -llow
done

link_c -shared -fPIC main.c -L. -Wl,--as-needed -ltop -lmiddle -llow -o out.so
prints "top middle low" needed out.so
fails link_c main.c -L. -Wl,--as-needed -ltop -lmiddle -o app
has "undefined symbol: low" cat errors
