# shellcheck shell=bash
# Random programs with mixed flags, languages and linkage print what they print without LTO, and link to the same
# bytes from a warm cache.
"$TESTS/linkage/run" --ingot "$INGOT" --folder . 11-46
