# shellcheck shell=bash
# A kill, a full disk, or an input that changes leaves the previous output as it was, and no stray file.
echo 'char table[200000] = {1}; int _start(int n) { return table[n]; }' >main.c
echo 'int other(void) { return 2; }' >other.c
cc -O1 -flto -c main.c
cc -c other.c
mkdir out
echo previous >out/app
untouched() { prints previous cat out/app && prints app ls -A out; }
soon() {
    for _ in $(seq 600); do if "$@"; then return; fi; sleep 0.1; done
    return 1
}

limited() { ulimit -f 50 && "$@"; }
fails limited "$INGOT" main.o --no-lto-cache -o out/app
grep -q 'cannot write out/app: File too large' errors
untouched

# The linker is killed when it has written a part of its output.
status=0
strace -f -o calls -e inject=pwrite64:signal=KILL:when=2 "$INGOT" main.o --threads=1 --no-lto-cache -o out/app || status=$?
prints KILL kill -l "$status"
untouched

# The distributor runs while its folder of jobs exists.
for signal in KILL TERM; do
    # shellcheck disable=SC2016
    printf '#!/bin/sh\nls -A out >during\nkill -%s $PPID\n' $signal >distributor
    chmod +x distributor
    status=0
    "$INGOT" main.o --lto-backend=llvm --thinlto-distributor=./distributor -o out/app || status=$?
    prints $signal kill -l "$status"
    grep -q ingot-jobs during
    soon untouched
done

cat >on-small-disk <<'END'
set -e
mount -t tmpfs -o size=64k none out
echo previous >out/app
mount -o "remount,bind,$1" out
status=0
"$INGOT" main.o -o out/app || status=$?
[ "$(ls -A out) $(cat out/app)" = 'app previous' ] || exit 2
exit $status
END
fails unshare -rm sh on-small-disk rw
grep -q 'cannot write out/app: No space left' errors
fails unshare -rm sh on-small-disk ro
grep -q 'cannot write out/app: Read-only' errors

# link_while COMMAND...: runs the command when input.o is mapped, and the linker waits for an input from a pipe.
mkfifo pipe
link_while() {
    cp "$original" input.o
    touch -d yesterday input.o
    "$INGOT" --threads=1 input.o pipe -o out/app &
    soon grep -q 'input\.o' "/proc/$!/maps"
    "$@"
    cat other.o >pipe
    wait $!
}
cc -O1 -c main.c -o native.o
for original in main.o native.o; do
    for change in 'truncate -s 0' 'truncate -s 100' "cp $original"; do
        # shellcheck disable=SC2086
        fails link_while $change input.o
        grep -q 'input.o changed while Ingot was reading it' errors
        untouched
    done
done
# A file that is replaced stays as it was for those who have it open.
cp other.o replacement.o
link_while mv replacement.o input.o
has table llvm-nm-22 out/app
