# shellcheck shell=bash
# A pass that clones or splits functions stays incremental, and what it adds has debug info.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
passes=(-Xlinker '--lto-passes=function-specialization,lto')

cat >fold.c <<'C'
__attribute__((noinline)) int fold(int (*step)(int, int), int count) {
    int total = 1;
    for (int i = 1; i <= count; i++) {
        int next = step(total, i);
        total = next;
    }
    return total;
}
C
# write_user NAME OPERATOR
write_user() {
    echo "int fold(int (*)(int, int), int); static int step(int a, int b) { return a $2 b; }"
    echo "int $1(int n) { return fold(step, n); }"
}
# link_all EXPECTED OBJECT...
link_all() {
    cc --ld-path="$INGOT" "${@:2}" "${passes[@]}" -Wl,--no-lto-cache,--lto-verify-each -o cold
    cc --ld-path="$INGOT" "${@:2}" "${passes[@]}" -Wl,--time -o app 2>report
    cmp cold app
    does_not_report 'an entry was wrong'
    prints "$1" ./app
}
write_main() {
    echo "int sum(int), product(int), mix(int), printf(const char *, ...); unsigned a(unsigned);"
    echo "int main(int n, char **v) { printf(\"%d\", $1 + (a(n) == 1)); }"
}

write_part a >a.c
write_user sum + >sum.c
write_user product '*' >product.c
write_user mix ^ >mix.c
write_main 'sum(n + 3) + product(n + 3)' >main.c
cc -O1 -g -flto=thin -c main.c fold.c sum.c product.c mix.c a.c
link_all 35 main.o fold.o sum.o product.o a.o
prints 2 count 'functions specialized'
prints 2 grep -c ' fold\.specialized' <(llvm-nm-22 app)
llvm-dwarfdump-22 --verify --quiet app
has 'total = 1' gdb -batch -ex 'break fold.c:3' -ex run -ex 'info locals' ./app

all=$(count 'analyses run')

# Printing makes the optimizer run. It finds every query on the clones in the cache, and reads no body.
link_all 35 main.o fold.o sum.o product.o a.o -Wl,--lto-print-changes
prints 0 count 'analyses run'
prints 0 count 'unchanged bodies read, as the edit reached them'

# A new clone comes before the old ones, and takes the first one's name.
write_main 'mix(n + 3) + sum(n + 3) + product(n + 3)' >main.c
cc -O1 -g -flto=thin -c main.c
link_all 40 mix.o main.o fold.o sum.o product.o a.o
prints 3 count 'functions specialized'
[ "$(count 'analyses run')" -lt $((all / 2)) ]

# The same holds for a pass that splits parts off.
passes=(-Xlinker '--lto-passes=hotcoldsplit,lto')
# write_checker NAME LIMIT
write_checker() {
    cat <<C
int printf(const char *, ...); _Noreturn void exit(int);
int $1(int n) {
    if (n > $2) {
        printf("$1:%d", n * n + 1);
        exit(0);
    }
    return n;
}
C
}
write_checker sum 10 >sum.c
write_checker product 10 >product.c
write_checker mix 3 >mix.c
write_main 'sum(n + 3) + product(n + 3)' >main.c
cc -O1 -g -flto=thin -c main.c sum.c product.c mix.c
link_all 8 main.o sum.o product.o a.o
prints 2 count 'failure paths split off'

link_all 8 main.o sum.o product.o a.o -Wl,--lto-print-changes
prints 0 count 'analyses run'
prints 0 count 'unchanged bodies read, as the edit reached them'

write_main 'mix(n + 3) + sum(n + 3) + product(n + 3)' >main.c
cc -O1 -g -flto=thin -c main.c
link_all mix:17 mix.o main.o sum.o product.o a.o
prints 3 count 'failure paths split off'
[ "$(count 'analyses run')" -lt $((all / 2)) ]
llvm-dwarfdump-22 --verify --quiet app
has 'mix.c:4' gdb -batch -ex 'break printf' -ex run -ex backtrace ./app
