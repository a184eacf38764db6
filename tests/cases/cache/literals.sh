# shellcheck shell=bash
# A new string renumbers the later ones of its file, and a new call changes which file first names its callee. Neither
# may rebuild a partition whose code is as it was.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"

# write_program STATEMENT
write_program() {
    local part -
    set +x
    echo 'int puts(const char *), putchar(int), printf(const char *, ...);'
    echo "__attribute__((noinline)) void first(void) { printf(\"%d\", 1); $1 }"
    for part in a b c d; do
        write_part $part | sed -E "s/^return x \+/puts(\"twice\"); putchar(x \& 1 | 48); &/; s/^(__attr.* (${part}_[0-9]+)\(.*)/\1 puts(\"\2\");/"
    done
    echo 'int main(int n, char **v) { first(); return !a(b(c(d(n)))); }'
}

link_all() { cc --ld-path="$INGOT" all.o -Wl,--time "$@" 2>report; }

write_program '' >all.c
cc -O1 -flto=thin -c all.c
link_all -o app
total=$(count partitions)
[ "$total" -ge 4 ]

write_program 'putchar(33); puts("new");' >all.c
cc -O1 -flto=thin -c all.c
link_all -o app
prints $((total - 1)) count 'partitions reused'
link_all -Wl,--no-lto-cache -o cold
cmp cold app
cc -fuse-ld=lld all.c -o native
cmp <(./native) <(./app)
