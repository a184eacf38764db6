# shellcheck shell=bash
# Each fuzz target accepts its seeds. They link many times in one process, so this tests that use of the library too.
(cd "$TESTS/.." && cargo build --quiet --profile "$PROFILE" --workspace --examples)
"$TESTS/fuzz/seeds" "$INGOT" seeds
"$(dirname "$BUILT_INGOT")/examples/replay" seeds
