# shellcheck shell=bash
# Random programs for both CPUs are the same from a warm cache, and print the same after retargeting.
"$TESTS/csmith/run" --no-skips --thorough --folder . 1-4
