# shellcheck shell=bash
# Bitcode from clang 14 is upgraded and optimized with the rest, exceptions and debug info included.
clang++-14 -O2 -flto=thin -g -c "$TESTS/cases/lto/sources/library.cpp"
cxx -O2 -flto=thin -g -c "$TESTS/cases/lto/sources/main.cpp"
link_cxx main.o library.o -Wl,--lto-print-changes -o app >changes
prints "done 72" ./app
changed "inlined check\(int\) into main"
changed "found verbose constant"
llvm-dwarfdump-22 --verify --quiet app
