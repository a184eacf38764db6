# shellcheck shell=bash
# A relink compiles only what changed, and --time says why.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
make_program
relink
reports 'no earlier link'
total=$(count partitions)
[ "$total" -ge 3 ]

relink
prints "$total" count 'partitions reused'
does_not_report 'optimize$|libLLVM'

write_part b 9 >b.c
cc -O1 -flto=thin -c b.c
link_program -Wl,--no-lto-cache -o cold
does_not_report 'reused|rebuilt'
relink
reports 'changed since the last link: b.o$'
prints 1 count 'partitions rebuilt: their own input changed'
prints $((total - 1)) count 'partitions reused'

# The optimizer runs, but every partition comes out as before.
echo 'int unused(void) { return 1; }' >>b.c
cc -O1 -flto=thin -c b.c
relink
prints "$total" count 'partitions reused'
reports 'optimize$'
does_not_report libLLVM

link_program -Wl,--lto-O1 -o app
reports 'options changed'

# Options that show the optimizer's work still make it run.
has 'removed unused' link_program -Wl,--lto-print-changes -o app
has 'removed unused' link_program -Wl,--lto-print-changes -o app
relink -Wl,--save-temps
test -f app.lto.0.bc -a -f app.lto.0.o
