# shellcheck shell=bash
# conda-forge's clang 23. Its libLLVM is in no folder of the system's.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
LLVM_23=$("$TESTS/../.ci/install-clang-23")
LIBRARY_23=$LLVM_23/lib/libLLVM.so.23.1
export LLVM_23 LIBRARY_23

cc23() { "$TESTS/llvm-23/clang" "$@"; }
link_c23() { cc23 "${INGOT_FLAGS[@]}" "$@"; }

# in_23 COMMAND...: in the command, clang-22, llvm-as-22, llvm-dis-22 and Ingot's libLLVM are those of LLVM 23.
in_23() { "$TESTS/llvm-23/run" "$@"; }
