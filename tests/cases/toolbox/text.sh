# shellcheck shell=bash
# `dis` prints what llvm-dis prints, and `as` of that text gives the same module.
for fixture in "$TESTS"/cases/roundtrip/ir/*.ll; do
    "$INGOT" as "$fixture" -o direct.bc
    opt-22 -passes=verify -disable-output direct.bc
    # LLVM's reader changes a few things, so its text is taken once that has settled.
    llvm-as-22 "$fixture" -o - | llvm-dis-22 | llvm-as-22 -o "fixture-$(basename "$fixture" .ll).bc"
done
sources=$TESTS/cases/roundtrip/sources
cc -O0 -g -flto -fno-discard-value-names -c "$sources/program.c" -o c-O0.o
cc -O3 -g3 -ffast-math -march=x86-64-v4 -flto=thin -c "$sources/program.c" -o c-O3.o
cxx -O2 -g -std=c++20 -flto=thin -c "$sources/program.cpp" -o cxx.o
rustc -O -g --edition=2024 --crate-type=lib --emit=llvm-bc -Awarnings "$sources/library.rs" -o rust.o
for seed in 1 2 3; do llvm-stress-22 -seed="$seed" -size=300 | llvm-as-22 -o "stress$seed.o"; done

# Whether a number has a decimal form depends on how LLVM rounds.
python3 - <<'PYTHON' | llvm-as-22 -o floats.o
import random
random.seed(1)
for n in range(3000):
    print(f"@d{n} = global double {random.randrange(10 ** random.randint(1, 7))}.0e{random.choice([n % 20 - 12, n % 620 - 325])}")
PYTHON
"$TESTS/bench/toolbox" "$INGOT" check fixture-*.bc ./*.o
