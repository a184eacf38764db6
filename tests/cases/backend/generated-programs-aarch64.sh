# shellcheck shell=bash
# Random IR prints the same from Ingot's back end as from llc: position-independent, not so, and not optimized.
"$TESTS/backend/programs" "$INGOT" --folder . --target aarch64 0-49 100-149 900-949
