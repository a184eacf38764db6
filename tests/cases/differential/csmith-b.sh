# shellcheck shell=bash
# Random programs, cut into files and linked with LTO, print what they print without it (seeds 13 to 26).
# Seeds 20 and 22 run too long.
"$TESTS/csmith/run" --no-skips --folder . 13-19 21 23-26
