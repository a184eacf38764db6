# shellcheck shell=bash
# Every type, constant, instruction, attribute and debug node of LLVM 22 comes back from a round trip.
for fixture in "$TESTS"/cases/roundtrip/ir/*.ll; do
    # llvm-as only warns when it drops debug info, which would leave nothing to test.
    llvm-as-22 "$fixture" -o "$(basename "$fixture" .ll).bc" 2>warnings || { cat warnings; false; }
    prints "" cat warnings
done
"$TESTS/bench/roundtrip" "$INGOT" ./*.bc
