# shellcheck shell=bash
# Random signatures, between Ingot's back end and clang, gcc and libLLVM.
"$TESTS/backend/calls" aarch64 0-1 --count 30
"$TESTS/backend/calls" aarch64 0-0 --count 100 --ir
