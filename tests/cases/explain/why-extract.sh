# shellcheck shell=bash
# --why-extract writes what lld writes.
# shellcheck source=tests/cases/explain/program.bash
source "$TESTS/cases/explain/program.bash"
for order in 'main.o relay.o libparts.a' 'libparts.a main.o relay.o'; do
    # shellcheck disable=SC2086
    link_c $order -Wl,-u,unused,--why-extract=ours
    # shellcheck disable=SC2086
    cc -fuse-ld=lld $order -Wl,-u,unused,--why-extract=theirs
    prints "$(sort theirs)" sort ours
done
has $'^relay.o\tlibparts.a\\(native.o\\)\tnative$' link_c main.o relay.o libparts.a -Wl,--why-extract=-
