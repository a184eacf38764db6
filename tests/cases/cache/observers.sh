# shellcheck shell=bash
# Options that watch the optimizer use the analyses of a plain link, and show what they show without a cache.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"

make_program -g
for option in --lto-verify-each --lto-print-changes '--why-inline=[ab]*' --why-live=a_3 --save-temps --store-bitcode; do
    "$INGOT" cache clear
    link_program -o app
    link_program -Wl,--no-lto-cache "-Wl,$option" -o cold >expected
    link_program "-Wl,$option" -o app >actual
    cmp cold app
    cmp expected actual
    does_not_report 'an entry was wrong'
    # Storing adds a pass that is not built in.
    [ "$option" = --store-bitcode ] || [ "$(count 'analyses reused')" -gt $((4 * $(count 'analyses run'))) ]
done

# The verifier sees every body as the cache makes it again, and every partition.
link_program -Wl,--no-lto-cache -o cold
relink -Wl,--lto-verify-each
write_part b 9 >b.c
cc -O1 -flto=thin -g -c "$PWD/b.c"
link_program -Wl,--no-lto-cache -o cold
relink -Wl,--lto-verify-each
[ "$(count 'unchanged bodies read, as the edit reached them')" -gt 180 ]
