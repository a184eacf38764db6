# shellcheck shell=bash
# Other checkouts and other programs use the same entries.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
mkdir one two
cd one || exit
make_program
relink
cd ../two || exit
make_program
relink
does_not_report rebuilt
cmp app ../one/app

echo 'unsigned a(unsigned), b(unsigned), c(unsigned), d(unsigned); int main(int n, char **v) { return !a(b(c(d(n)))); }' >main.c
cc -O1 -flto=thin -c main.c
link_program -o other
./other
[ "$(count 'partitions reused')" -ge $(($(count partitions) - 1)) ]
