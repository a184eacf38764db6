# shellcheck shell=bash
# Large files are split, their statics of equal name stay apart, and the output depends on no thread or folder.
for file in 1 2; do
    {
        echo "unsigned tiny(unsigned); static unsigned state = $file;"
        echo "__attribute__((noinline)) static unsigned mix(unsigned x) { return state = state * 31 + x + $file; }"
        for n in $(seq 250); do
            echo "__attribute__((noinline)) static unsigned step$n(unsigned x) {"
            echo "    return mix(mix(mix(mix(x + $n) ^ x) * x) - x) + mix(x / $file$n) * mix(x % $n$file) + tiny(x); }"
        done
        echo "unsigned run$file(unsigned x) { return $(printf 'x = step%d(x), ' $(seq 250)) x; }"
    } >part.c
    # Even the names of the source files are the same.
    cc -O1 -flto=thin -c part.c -o plain$file.o
    cc -O1 -flto=thin -g -c part.c -o debug$file.o
    cc -c part.c -o native$file.o
done
cat >main.c <<'EOF'
#include <stdio.h>
unsigned run1(unsigned), run2(unsigned);
unsigned tiny(unsigned x) { return x + 1; }
int main(int count, char **words) { printf("%u", run2(run1(count))); }
EOF
cc -O1 -flto=thin -c main.c
cc main.c native1.o native2.o -o native
mkdir elsewhere
cp ./*.o elsewhere
for kind in plain debug; do
    rm -f app.lto.*
    link_c main.o ${kind}1.o ${kind}2.o -Wl,--threads=1,--save-temps -o app
    prints "$(./native)" ./app
    [ "$(grep -la 'step[0-9]' app.lto.*.o | wc -l)" -gt 2 ]
    link_c main.o ${kind}1.o ${kind}2.o -Wl,--threads=2 -o again
    cmp app again
    (cd elsewhere && link_c main.o ${kind}1.o ${kind}2.o -Wl,--threads=8 -o app)
    cmp app elsewhere/app
done
llvm-dwarfdump-22 --verify --quiet app
