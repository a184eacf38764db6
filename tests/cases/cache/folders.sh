# shellcheck shell=bash
# Where the cache goes, and who may read it.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
make_program
test ! -e "$INGOT_CACHE_DIR"
relink -Wl,--thinlto-cache-dir=named/deep
relink -Wl,-plugin-opt=cache-dir=named/deep
does_not_report rebuilt
test ! -e "$INGOT_CACHE_DIR"

unset INGOT_CACHE_DIR XDG_CACHE_HOME
export HOME=$PWD/home
mkdir home
(umask 0 && relink)
prints 700 stat -c %a home/.cache/ingot
has "$HOME/.cache/ingot" "$INGOT" cache
chmod 777 home/.cache/ingot
relink
does_not_report rebuilt
prints 700 stat -c %a home/.cache/ingot
XDG_CACHE_HOME=$PWD/elsewhere relink
[ -n "$(entries elsewhere/ingot)" ]

HOME=$PWD/a.c relink
reports 'default folder cannot be used'
does_not_report warning
relink -Wl,--thinlto-cache-dir=a.c/cache
reports 'warning: cannot use a.c/cache as the cache'

# A folder that Ingot makes is private wherever it is. One that was there may be shared on purpose.
(umask 0 && relink -Wl,--thinlto-cache-dir=made/cache && INGOT_CACHE_DIR=from-environment relink)
prints $'755\n700\n700' stat -c %a made made/cache from-environment
mkdir -m 775 shared
relink -Wl,--thinlto-cache-dir=shared
prints 775 stat -c %a shared
