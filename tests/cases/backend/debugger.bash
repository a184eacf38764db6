# shellcheck shell=bash
# Runs gdb on a program of either target.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"

# debug PROGRAM GDB_ARGUMENT...: the commands find the program stopped before its first instruction.
debug() {
    local program=$1 gdb=(timeout 100 gdb-multiarch -nx -q -batch -iex 'set auto-load off' -iex 'set debuginfod enabled off')
    shift
    if [ "$target" = x86_64 ]; then
        "${gdb[@]}" -ex starti "$@" "$program" 2>&1
        return
    fi
    rm -f socket
    timeout 100 "${QEMU[@]}" -g socket "$program" >/dev/null 2>&1 &
    local emulator=$!
    while [ ! -S socket ] && kill -0 $emulator; do sleep 0.05; done
    "${gdb[@]}" -ex 'set sysroot /usr/aarch64-linux-gnu' -ex 'target remote socket' "$@" "$program" 2>&1
    wait $emulator || true
}
