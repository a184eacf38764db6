# shellcheck shell=bash
# Debug info changes no byte of the back end's code. Both links start from the same bitcode, so clang has no part in that.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
cp "$TESTS"/cases/backend/sources/{debugged.c,debugged.cpp,stops.c} .

# same_code SOURCE FLAG...
same_code() {
    cc -w -g -flto=thin -c "$@" -o with.o
    opt-22 --strip-debug --module-summary with.o -o without.o
    for name in with without; do
        partly_ours cxx $name.o stops.o -o $name
        llvm-objcopy-22 -O binary --only-section=.text $name $name.text
    done
    llvm-dwarfdump-22 --verify --quiet with
    cmp with.text without.text
}
check() {
    cc -c stops.c
    for level in -O0 -O2; do
        same_code debugged.c $level -fstack-protector-strong
        same_code debugged.cpp $level
    done
    for seed in 1 2 3; do
        csmith --seed $seed --max-funcs 4 >random.c
        same_code random.c -O$seed -I/usr/include/csmith
    done
}
on_both_targets check
