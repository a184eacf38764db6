# shellcheck shell=bash
# Under `ulimit -f`, a cache entry that is too large is left out, and an output that is too large is an error.
{
    for i in $(seq 500); do echo "static int step$i(int x) { return (x ^ $i) * 3; }"; done
    echo "int (*steps[])(int) = { $(seq -s, -f 'step%g' 500) };"
} >lib.c
cc -O2 -fPIC -flto=thin -c lib.c
# limited KIB COMMAND...: the trace of this script must not run into the limit.
limited() { (set +x && ulimit -f "$1" && "${@:2}" 2>&1) | cat >&2; }

"$INGOT" -shared -s lib.o --thinlto-cache-dir=free -o free.so
fits=$(($(stat -c %s free.so) / 1024 + 1))
has . find free -type f -size +${fits}k
for _ in cold warm; do
    limited $fits "$INGOT" -shared -s lib.o -o limited.so
    cmp free.so limited.so
done
lacks partial ls "$INGOT_CACHE_DIR"

"$INGOT" -shared lib.o --store-bitcode -o stored.so
mkdir out
cp stored.so out/kept
too_large() {
    fails limited "$@"
    has 'cannot write out/kept: File too large' cat errors
    has 'ulimit -f' cat errors
    cmp stored.so out/kept
    prints kept ls -A out
}
too_large 0 "$INGOT" -shared lib.o -o out/kept
too_large 4 "$INGOT" -shared lib.o -o out/kept
too_large 4 "$INGOT" -shared lib.o -o /dev/null -Map out/kept
too_large 4 "$INGOT" retarget out/kept
