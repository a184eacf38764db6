# shellcheck shell=bash
# Random programs, cut into files and linked with LTO, print what they print without it (seeds 27 to 38).
"$TESTS/csmith/run" --no-skips --folder . 27-38
