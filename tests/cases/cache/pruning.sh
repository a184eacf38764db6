# shellcheck shell=bash
# The policy bounds the cache, and only Ingot's own files are ever deleted.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
make_program
mkdir -p "$INGOT_CACHE_DIR/ingot-00000000000000000000000000000000"
foreign=("$INGOT_CACHE_DIR"/{llvmcache-0123,notes.txt,ingot-linker.tar,ingot-partial-notes})
touch -d '1 year ago' "${foreign[@]}" "$INGOT_CACHE_DIR/ingot-partial-abcdef123456"
bytes() { entries | xargs -r cat | wc -c; }

relink
test ! -e "$INGOT_CACHE_DIR/ingot-partial-abcdef123456"
has "^holds +$(entries | wc -l) entries" "$INGOT" cache show

# Use keeps an entry alive.
link_program -Wl,--lto-O1 -o other
entries | xargs touch -d '3 hours ago'
relink
has '^removed +[1-9]' "$INGOT" cache prune --policy prune_after=2h
relink
does_not_report rebuilt
link_program -Wl,--lto-O1 -o other
prints 0 count 'partitions reused'

# A limit holds at once, whatever the interval, and the least recently used go first.
entries | xargs touch -d '3 hours ago'
limit=$(($(bytes) * 3 / 4))
relink -Wl,--thinlto-cache-policy=cache_size_bytes=$limit
[ "$(bytes)" -le $limit ]
relink
does_not_report 'rebuilt|prune'
relink -Wl,--thinlto-cache-policy=prune_interval=1h:cache_size=50%:cache_size_files=2
prints 2 eval 'entries | wc -l'

has '^holds +0 entries' "$INGOT" cache clear --dir "$INGOT_CACHE_DIR"
prints 0 bytes
ls -d "${foreign[@]}" "$INGOT_CACHE_DIR/ingot-00000000000000000000000000000000"

for policy in size=1 cache_size=101% cache_size_bytes=1t prune_after=5 cache_size_bytes=99999999999999g; do
    fails cc --ld-path="$INGOT" main.o -Wl,--thinlto-cache-policy=$policy
    has "bad option --thinlto-cache-policy=$policy" cat errors
done
