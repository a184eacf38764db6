# shellcheck shell=bash
# Nothing that happens to the cache changes the output.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
make_program
relink

for entry in $(entries); do printf '\377\0\377' | dd of="$entry" bs=1 seek=9 conv=notrunc status=none; done
relink
prints "$(count partitions)" count 'partitions rebuilt: the cache entry was damaged'
relink
does_not_report rebuilt

for size in 20 0; do
    entries | xargs truncate -s $size
    relink
    reports damaged
done

# Whole entries under each other's names.
mapfile -t largest < <(entries | xargs ls -S)
mv "${largest[0]}" swap && mv "${largest[1]}" "${largest[0]}" && mv swap "${largest[1]}"
relink
prints 2 count 'partitions rebuilt: the cache entry was damaged'
rm "${largest[0]}"
echo nonsense >"$INGOT_CACHE_DIR/ingot-ledger"
relink
prints 1 count 'partitions rebuilt: the cache entry is gone'

# Another build of Ingot.
LC_ALL=C sed -E 's/(ingot-sources-)[0-9a-f]{4}/\1beef/' "$INGOT" >other-ingot
chmod +x other-ingot
INGOT=$PWD/other-ingot relink
prints "$(count partitions)" count 'partitions rebuilt: Ingot or libLLVM changed'

# A link is killed in the middle of its first entry.
rm -r "$INGOT_CACHE_DIR"
if strace -f -o calls -e inject=write:signal=KILL:when=2 "$INGOT" -shared a.o --threads=1 -o killed.so; then exit 1; fi
has ingot-partial- ls "$INGOT_CACHE_DIR"
relink

rm -r "$INGOT_CACHE_DIR"
links=()
for i in $(seq 8); do
    policy=prune_interval=0s:cache_size_files=$((i % 2 * 3))
    cc --ld-path="$INGOT" main.o a.o b.o c.o d.o -Wl,--fatal-warnings,--thinlto-cache-policy="$policy" -o "app$i" &
    links+=($!)
done
for i in $(seq 8); do
    wait "${links[i - 1]}"
    cmp cold "app$i"
done
relink

export -f cc link_program relink reports does_not_report has lacks
unshare --map-root-user --mount bash -eux <<'END'
mount --bind -o ro "$INGOT_CACHE_DIR" "$INGOT_CACHE_DIR"
relink
does_not_report rebuilt
link_program -Wl,--lto-O1 -o other
reports 'cannot write.*Read-only'
[ "$(./other)" = "$(./cold)" ]

mount -t tmpfs -o size=8k tmpfs "$INGOT_CACHE_DIR"
relink
reports 'cannot write.*No space'
relink
lacks partial ls "$INGOT_CACHE_DIR"
END
