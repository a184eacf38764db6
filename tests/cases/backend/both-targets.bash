# shellcheck shell=bash
# Runs a case for each target of Ingot's back end, and links so that the case knows which back end made its code.

# on_both_targets FUNCTION: runs it for each $target, in a folder with copies of the files so far. TARGETS picks others.
on_both_targets() {
    local sources=(./*)
    for target in ${TARGETS:-x86_64 aarch64}; do
        mkdir "$target"
        cp "${sources[@]}" "$target"
        cd "$target" || return
        "$@"
        cd ..
    done
}

target=x86_64
cc() { timeout 100 clang-22 --target="$target-linux-gnu" "$@"; }
cxx() { timeout 100 clang++-22 --target="$target-linux-gnu" "$@"; }
QEMU=(qemu-aarch64 -cpu "max,pauth-impdef=on" -L /usr/aarch64-linux-gnu)
run() { if [ "$target" = x86_64 ]; then timeout 60 "$@"; else timeout 60 "${QEMU[@]}" "$@"; fi; }

# link_by BACKEND COMPILER ARGUMENT...: builds with LTO, and leaves the output of --time in ./report.
link_by() {
    "$2" -flto=thin --ld-path="$INGOT" "-Wl,--lto-backend=$1,--no-lto-cache,--no-lto-fallback,--lto-verify-each,--time" \
        "${@:3}" 2>report || { cat report >&2 && false; }
    lacks 'passed on to libLLVM' cat report
}

# partly_ours COMPILER ARGUMENT..., ours COMPILER ARGUMENT...: Ingot's back end compiles some, or all, of the bitcode.
partly_ours() {
    link_by ingot "$@"
    has "instructions for Ingot's back end" cat report
}
ours() {
    partly_ours "$@"
    lacks 'instructions for libLLVM' cat report
}

# rust_by BACKEND ARGUMENT...: the same for a Rust program, on x86-64. The standard library stays machine code.
rust_by() {
    timeout 100 rustc --edition=2024 -Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=--ld-path="$INGOT" -Wlinker-messages \
        "-Clink-arg=-Wl,--lto-backend=$1,--no-lto-cache,--no-rlib-lto,--lto-verify-each,--time" "${@:2}" 2>report ||
        { cat report >&2 && false; }
    lacks 'passed on to libLLVM' cat report
    if [ "$1" = ingot ]; then has "instructions for Ingot's back end" cat report; fi
}

# With this flag, a file's functions go to libLLVM.
# shellcheck disable=SC2034
FOR_LIBLLVM=-fpatchable-function-entry=1
