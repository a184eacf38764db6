# shellcheck shell=bash
# What LLVM 23 adds comes back from a round trip, and is printed and parsed as libLLVM 23 does it.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
for fixture in "$TESTS"/cases/llvm-23/ir/*.ll; do
    name=$(basename "$fixture" .ll)
    # LLVM's reader changes a few things, so its text is taken once that has settled.
    in_23 llvm-as-22 "$fixture" -o - | in_23 llvm-dis-22 | in_23 llvm-as-22 -o "$name.bc"
    ingot as "$fixture" -o - | in_23 llvm-dis-22 >/dev/null
done
sources=$TESTS/cases/roundtrip/sources
cc23 -O3 -g3 -ffast-math -march=x86-64-v4 -flto=thin -c "$sources/program.c" -o c.bc
cc23 -O2 -g -std=c++20 -flto=thin -c "$sources/program.cpp" -o cxx.bc
in_23 "$TESTS/bench/roundtrip" "$INGOT" ./*.bc
in_23 "$TESTS/bench/toolbox" "$INGOT" check ./*.bc

# Text gets the oldest dialect that can say it.
printed_with() { printf '%s\n' '@infinity = global double 0x7FF0000000000000' "$1" | ingot as -o - | ingot dis -o -; }
has 'double 0x7FF0' printed_with 'declare void @f(i8, ptr dead_on_return)'
has 'double [+]inf' printed_with 'declare void @f(i8, ptr dead_on_return(4))'
has 'double [+]inf' printed_with 'declare void @f(b8)'
