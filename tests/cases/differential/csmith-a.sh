# shellcheck shell=bash
# Random programs, cut into files and linked with LTO, print what they print without it (seeds 1 to 12).
"$TESTS/csmith/run" --no-skips --folder . 1-12
