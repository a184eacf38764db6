# shellcheck shell=bash
# With -g, warm links equal cold ones when an edit moves a shared type or changes what becomes of a variable, and the
# edit gives libLLVM few partitions to compile.
{
    echo 'struct pair { int first, second; }; enum side { LEFT, RIGHT }; typedef struct { enum side side; } rare;'
    echo 'extern int factor, seen; volatile int total;'
    for i in $(seq 600); do
        if [ "$i" -gt 300 ]; then type=rare; else type=void; fi
        echo "int f$i(struct pair *p, $type *q) { return $(seq -s+ -f '(total ^ %g) * p->second' "$i" $((i + 5))); }"
    done
    echo "void *const volatile all[] = { $(seq -s, -f 'f%g' 600) };"
} >big.c
echo 'int factor = 3, seen = 4;' >values.c
echo 'extern int factor, seen; extern void *const volatile all[]; int main(int n, char **v) { return !all[n * factor]; }' >main.c

# relink MOST: rebuilds at most that many partitions.
relink() {
    cc -O1 -g -flto=thin -c big.c values.c main.c
    link_with auto
    link_with llvm
    [ "$(grep 'partitions rebuilt' report | grep -Eo '[0-9]+' | awk '{ sum += $1 } END { print sum + 0 }')" -le "$1" ]
}
link_with() {
    local link=(cc --ld-path="$INGOT" big.o values.o main.o "-Wl,--lto-backend=$1")
    "${link[@]}" -Wl,--time -o "$1" 2>report
    cat report
    lacks 'an entry was wrong' cat report
    "${link[@]}" -Wl,--no-lto-cache,--threads=1 -o cold
    cmp "$1" cold
    "${link[@]}" -o "$1"
    cmp "$1" cold
    llvm-dwarfdump-22 --verify --quiet "$1"
    "./$1"
}
shows() { for app in auto llvm; do has "= $2\$" gdb -nx -batch -ex "print $1" ./$app; done; }

relink 100
[ "$(llvm-dwarfdump-22 auto | grep -c 'DW_TAG_imported_unit')" -gt 5 ]
shows seen 4

# The first partition takes a type from a later one.
sed -i '/^int f2(/s/void/rare/' big.c
relink 2
# The type changes, though not in size, so those that point at it stay as they are.
sed -i 's/LEFT, RIGHT/LEFT, MIDDLE, RIGHT/' big.c
relink 1
shows '(int)RIGHT' 2

# The variables' own file stays as it is, and unread if possible.
sed -i 's/return/seen = n; return/' main.c
relink 2
shows seen '<optimized out>'
sed -i 's/return/factor = n; return/' main.c
relink 2
sed -i 's/seen = n; factor = n; //' main.c
relink 0
shows factor 3
sed -i 's/factor = 3/factor = 5/' values.c
relink 2
shows factor 5
