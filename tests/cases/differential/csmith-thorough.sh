# shellcheck shell=bash
# Random programs for both CPUs are the same when relinked after an edit, and print the same after retargeting.
"$TESTS/csmith/run" --no-skips --thorough --folder . 1-4
