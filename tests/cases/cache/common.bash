# shellcheck shell=bash
# A program of several partitions, and ways to link it.

# write_part NAME [SALT]: a file of 60 functions that stay apart. The salt changes one of them.
write_part() {
    local i step
    for i in $(seq 60); do
        echo "__attribute__((noinline)) unsigned $1_$i(unsigned x) {"
        for step in $(seq 12); do echo "x = (x ^ x >> $step) * $((i * 1000 + step * 2 + 1))u + '$1';"; done
        echo "return x + $((i == 30 ? ${2:-7} : 1)); }"
    done
    echo "unsigned $1(unsigned x) { $(printf "x = $1_%d(x); " $(seq 60)) return x; }"
}

make_program() {
    local part -
    set +x
    for part in a b c d; do write_part $part >$part.c; done
    cat >main.c <<'C'
int printf(const char *, ...);
unsigned a(unsigned), b(unsigned), c(unsigned), d(unsigned);
int main(int n, char **v) { printf("%u\n", a(b(c(d(n))))); }
C
    cc -O1 -flto=thin -c "$@" "$PWD"/{main,a,b,c,d}.c
    link_program -Wl,--no-lto-cache -o cold
}

# Leaves what --time and warnings say in ./report. A case that is about libLLVM's jobs sets `backend`.
link_program() { cc --ld-path="$INGOT" main.o a.o b.o c.o d.o -Wl,--time ${backend:+"-Wl,--lto-backend=$backend"} "$@" 2>report; }

# relink [FLAG...]: the link gives the same bytes as one without a cache.
# shellcheck disable=SC2120 # Most callers have no flags.
relink() {
    rm -f app
    link_program -o app "$@"
    cmp cold app
    does_not_report 'an entry was wrong'
}

reports() { has "$1" cat report; }
does_not_report() { lacks "$1" cat report; }
# count NAME: the figure of that name in the report, or 0.
count() { awk -v name="$1" '{ n = $1; sub(/^ *[0-9]+ +/, "") } $0 == name { total = n } END { print total + 0 }' report; }
# shellcheck disable=SC2120 # Most callers mean the default folder.
entries() { find "${1:-$INGOT_CACHE_DIR}" -type f -regextype egrep -regex '.*/ingot-[0-9a-f]{32}' | sort; }
