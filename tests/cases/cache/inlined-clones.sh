# shellcheck shell=bash
# Two callers inline one clone, and after an edit elsewhere two clones that look the same. Only the debug info tells.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"

echo 'volatile int seen; int apply(int (*f)(int), int n) { seen = f(n); return f(n) * 3; }' >apply.c
cat >main.c <<'C'
int apply(int (*)(int), int), one(int), two(int);
__attribute__((noinline)) int x(int n) { return apply(one, n) + 1; }
__attribute__((noinline)) int y(int n) { return apply(two, n) + 2; }
int main(int n, char **v) { return x(n) + y(n) - 15; }
C
cc -O1 -gline-tables-only -flto=thin -c apply.c main.c

# link_with DEFINITION_OF_TWO CLONES
link_with() {
    local link=(--ld-path="$INGOT" main.o apply.o callbacks.o
        -Xlinker '--lto-passes=resolve-aliases,function-specialization,inline,globaldce')
    echo "int one(int n) { return n + 1; } $1" >callbacks.c
    cc -O1 -flto=thin -c callbacks.c
    cc "${link[@]}" -Wl,--no-lto-cache -o cold
    cc "${link[@]}" -Wl,--time -o app 2>report
    prints "$2" count 'functions specialized'
    does_not_report 'an entry was wrong'
    cmp cold app
    ./app
}
link_with 'int two(int) __attribute__((alias("one")));' 1
link_with 'int two(int n) { return n + 1; }' 2
