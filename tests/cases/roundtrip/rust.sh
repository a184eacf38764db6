# shellcheck shell=bash
# What rustc makes of Rust comes back from a round trip.
for level in 0 2; do
    for debug in 0 2; do
        rustc --edition=2024 --crate-type=lib --emit=llvm-bc -Copt-level="$level" -Cdebuginfo="$debug" \
            "$TESTS/cases/roundtrip/sources/library.rs" -o "O$level-g$debug.bc"
    done
done
"$TESTS/bench/roundtrip" "$INGOT" ./*.bc
