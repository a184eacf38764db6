# shellcheck shell=bash
# Random programs with busy loops print what they print without LTO. Between them, these seeds reach every
# transformation that `run` counts. If a change of policy loses one, `run 1-100` lists other seeds for it.
"$TESTS/hot-code/run" --ingot "$INGOT" --folder . --require-all 19 57 62
