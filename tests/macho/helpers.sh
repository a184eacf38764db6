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
    if [ "$cpu" = arm64 ]; then qemu-aarch64 -L /usr/aarch64-linux-gnu "$KIT/loaders/arm64" "$@"; else "$KIT/loaders/x86_64" "$@"; fi
}

# sound FILE...: independent tools accept each file. agrees FILE REFERENCE [ASPECT...]: see check.py.
sound() { "$SDK/venv/bin/python" "$TESTS/macho/check.py" "$@"; }
agrees() { sound --agree "$@"; }

dump() { llvm-objdump-22 --macho "$@"; }
