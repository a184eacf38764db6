# shellcheck shell=bash
# What the cases under macho/ start with. They set `cpu` and `macos` to choose the target of these helpers.
KIT=$("$TESTS/macho/kit" loaders)
SDK=$KIT/sdk
cpu=arm64
macos=13

# Each processor with chained fixups, and with opcodes.
# shellcheck disable=SC2034
TARGETS=(arm64:13 arm64:11 x86_64:13 x86_64:11)
target() { cpu=${1%:*} macos=${1#*:}; }

mac_cc() { clang-22 --target="$cpu-apple-macos$macos" -isysroot "$SDK" -D_FORTIFY_SOURCE=0 "$@"; }
mac_link() { mac_cc -fuse-ld=lld "${INGOT_FLAGS[@]}" "$@"; }
mac_lld() { mac_cc -fuse-ld=lld "$@"; }
mac_ld() { "$INGOT" -arch "$cpu" -platform_version macos "$macos" "$macos" -syslibroot "$SDK" "$@"; }

mac_run() {
    local emulator=()
    if [ "$cpu" = arm64 ]; then emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu); fi
    "${emulator[@]}" "$KIT/loaders/$cpu" "$@"
}

# sound FILE...: independent tools accept each file.
# agrees FILE REFERENCE [ASPECT...]: they do, and find the two alike in all aspects, or in those named.
# LIEF is slow to start, so both keep copies for check.py to judge when the case ends.
kept() {
    local folder
    folder=$(mktemp -d "checked-$cpu-$macos-XXXX")
    cp "$1" "$folder"
    echo "$folder/$(basename "$1")"
}
sound() {
    local file
    for file in "$@"; do kept "$file"; done >>checks
}
agrees() { echo "$(kept "$1") $(kept "$2") ${*:3}" >>checks; }
run_checks() {
    if [ $? = 0 ] && [ -e checks ]; then
        "$SDK/venv/bin/python" "$TESTS/macho/check.py" <checks || exit 1
    fi
}
trap run_checks EXIT

dump() { llvm-objdump-22 --macho "$@"; }
