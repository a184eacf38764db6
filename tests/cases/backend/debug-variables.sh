# shellcheck shell=bash
# gdb shows the variables of C, C++ and Rust as in libLLVM's code. Optimized code may lose a value, but has no wrong one.
# shellcheck source=tests/cases/backend/debugger.bash
source "$TESTS/cases/backend/debugger.bash"
cp "$TESTS"/cases/backend/sources/{debugged.*,stops.c} .

# look PROGRAM: what gdb shows. Neither the nesting of blocks nor the place of a class's artificial member matters.
look() {
    rm -f seen
    debug "./$1" -x "$TESTS/backend/debug_stops.py" >log
    sed -E 's|/[0-9]+ = | = |; s/, static _vtable\$ = <optimized out>|static _vtable\$ = <optimized out>, //g' seen | sort
}

# agrees NAME...: ./app shows only true values, and has one for each name.
agrees() {
    look app >actual
    # gdb shows an array of unknown length by its address.
    if grep -Ev 'optimized out|\[\]\) ADDRESS' actual | grep -vxFf truth; then false; fi
    for name; do has " $name = [^<]*\$" cat actual; done
}

# check_language COMPILER SOURCE NAME...
check_language() {
    link_by llvm "$1" -g "$2" stops.o -o theirs
    look theirs >truth
    ours "$1" -gdwarf-4 "$2" stops.o -o app
    llvm-dwarfdump-22 --verify --quiet app
    look app | diff truth -
    ours "$1" -O2 -gdwarf-5 "$2" stops.o -o app
    llvm-dwarfdump-22 --verify --quiet app
    agrees "${@:3}"
}

check() {
    cc -c stops.c
    printf '%s\n' global grid ratio packed >expressions
    # LLVM does not describe them for AArch64.
    if [ "$target" = x86_64 ]; then echo per_thread >>expressions; fi
    check_language cc debugged.c ninth flag twice product pair huge big array aligned bits calls doubled widened count \
        first promoted grid packed
    printf '%s\n' space::Diamond::{count,fixed} space::v1::version hidden >expressions
    check_language cxx debugged.cpp index result caught array space::Diamond::count
}
on_both_targets check

target=x86_64
cc -c stops.c
echo debugged::TOTAL >expressions
rust_by llvm -g -Clink-arg=stops.o debugged.rs -o theirs
look theirs >truth
rust_by ingot -g -Clink-arg=stops.o debugged.rs -o app
look app | diff truth -
rust_by ingot -g -O -Clink-arg=stops.o debugged.rs -o app
agrees shapes niches pair
