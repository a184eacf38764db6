# shellcheck shell=bash
# What every script under cases/ starts with. A script fails at its first failing command.
set -euo pipefail

cc() { clang-22 "$@"; }
cxx() { clang++-22 "$@"; }

# Links through the compiler driver, with every internal check on.
INGOT_FLAGS=(--ld-path="$INGOT" "-Wl,--no-lto-fallback,--lto-verify-each")
link_c() { cc "${INGOT_FLAGS[@]}" "$@"; }
link_cxx() { cxx "${INGOT_FLAGS[@]}" "$@"; }

# prints EXPECTED COMMAND...: the command succeeds and prints exactly EXPECTED.
prints() {
    local expected=$1 actual
    shift
    actual=$("$@")
    [ "$actual" = "$expected" ]
}

# has PATTERN COMMAND..., lacks PATTERN COMMAND...: the command succeeds, and a line of its output does
# (or none does) match the extended regular expression.
has() {
    local pattern=$1
    shift
    "$@" >.output
    grep -Eq -- "$pattern" .output
}
lacks() {
    local pattern=$1
    shift
    "$@" >.output
    if grep -E -- "$pattern" .output; then return 1; fi
}

# fails COMMAND...: the command reports an error, without crashing. Its messages are left in ./errors.
fails() {
    local status=0
    (set +x && "$@") 2>errors || status=$?
    cat errors >&2
    [ "$status" = 1 ]
    if grep -Eq 'panicked|due to signal' errors; then return 1; fi
}
