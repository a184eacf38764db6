# shellcheck shell=bash
# Rust's own libLLVM can generate the code, and a missing one is an error that names it and the remedy.
cxx -O2 -flto -c "$TESTS"/cases/lto/sources/{main,library}.cpp
libraries=("$(rustc --print sysroot)"/lib/libLLVM.so.*)
LD_DEBUG=files link_cxx main.o library.o -Wl,--llvm-library="${libraries[0]}" -o app 2>loaded
grep -Fq "calling init: ${libraries[0]}" loaded
prints "done 72" ./app

fails link_cxx main.o library.o -Wl,--llvm-library=absent/libLLVM.so -o other
grep -Fq absent/libLLVM.so errors
grep -Fq -- --llvm-library errors
[ ! -e other ]
