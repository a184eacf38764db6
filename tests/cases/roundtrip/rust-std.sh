# shellcheck shell=bash
# The bitcode inside Rust's standard library comes back from a round trip.
"$TESTS/bench/roundtrip" "$INGOT" std
