# shellcheck shell=bash
# What clang makes of C++ comes back from a round trip, also before any pass has run.
compile() { cxx -std=c++20 -c "$TESTS/cases/roundtrip/sources/program.cpp" "$@"; }
for level in -O0 -O2; do
    for debug in -g0 -g; do
        compile "$level" "$debug" -flto=thin -o "thin$level$debug.bc"
    done
done
compile -O2 -g -flto=full -fvisibility=hidden -fwhole-program-vtables -fvirtual-function-elimination -o vtables.bc
compile -O2 -g -emit-llvm -Xclang -disable-llvm-passes -fno-discard-value-names -o unoptimized.bc
"$TESTS/bench/roundtrip" "$INGOT" ./*.bc
