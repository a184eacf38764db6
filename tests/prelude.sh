# shellcheck shell=bash
# What every script under cases/ starts with. A script fails at its first failing command.
set -euo pipefail
export INGOT_CACHE_DIR=$PWD/.cache

cc() { clang-22 "$@"; }
cxx() { clang++-22 "$@"; }

# Links through the compiler driver: with default flags, cold and warm, and with every internal check on.
export INGOT
INGOT_FLAGS=(--ld-path="$TESTS/checked-link")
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

# survives_damage ORIGINAL COPY ARGUMENT...: with these arguments, Ingot never crashes on a damaged COPY of ORIGINAL.
survives_damage() { "$TESTS/damage.py" "$1" "$2" "$INGOT" "${@:3}"; }

# files: writes the files given on standard input, each after a line `--- NAME`.
files() { awk '/^--- / { name = $2; next } { print >name }'; }

# optimized EXPECTED ARGUMENT...: the C or C++ program built from the arguments at -O2 prints EXPECTED without LTO,
# and with thin and full bitcode. The last build stays: ./app, its partitions, and the list ./changes.
optimized() {
    local expected=$1 language=cc form
    shift
    if [[ $* == *.cpp* ]]; then language=cxx; fi
    $language -O2 "$@" -fno-lto -fuse-ld=lld -o native
    prints "$expected" ./native
    for form in thin full; do
        rm -f app.lto.*
        $language "${INGOT_FLAGS[@]}" -O2 -flto=$form -Wl,--lto-print-changes,--save-temps "$@" -o app >changes
        prints "$expected" ./app
    done
}

# changed PATTERN, unchanged PATTERN: a line of ./changes does (or none does) match as a whole.
changed() { has "^($1)\$" cat changes; }
unchanged() { lacks "^($1)\$" cat changes; }

# ir [FUNCTION]: the IR that libLLVM was given for ./app, or for one function of it, which must be there.
ir() {
    local partition
    for partition in app.lto.*.bc; do llvm-dis-22 "$partition" -o -; done >.ir
    if [ $# = 0 ]; then cat .ir; else sed -En "/^define .*@$1(\.llvm\.[0-9]+)?\(/,/^}/p" .ir | grep .; fi
}
