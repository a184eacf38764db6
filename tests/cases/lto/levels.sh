# shellcheck shell=bash
# Every level gives a right program from inputs of any level, and --lto-O0 only removes dead code.
for input_level in 0 2; do
    cxx -O$input_level -flto -c "$TESTS"/cases/lto/sources/{main,library}.cpp
    for level in 0 1 2 3 s; do
        link_cxx main.o library.o -Wl,--lto-O$level,--lto-print-changes -o app >changes$level
        prints "done 72" ./app
        lacks unreached llvm-nm-22 app
    done
done
prints "removed unreached(int)" cat changes0
for level in 1 2 3 s; do has "^inlined check" cat changes$level; done
