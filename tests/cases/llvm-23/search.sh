# shellcheck shell=bash
# Which clang the front ends run, and which libLLVM a link takes.
# shellcheck source=tests/cases/llvm-23/common.bash
source "$TESTS/cases/llvm-23/common.bash"
small_program
cc23 -O2 -flto=thin -c twice.c
cc -O2 -flto=thin -c main.c offset.c

for linker in lld bfd; do
    INGOT_LLVM=$(ldd "$(command -v llc-22)" | grep -o '/.*libLLVM[^ ]*') fails ingot cc -fuse-ld=$linker ./*.o
    has 'twice.o was written by LLVM23' cat errors
    has 'is version 22' cat errors
    has 'help: .*INGOT_LLVM' cat errors

    INGOT_LLVM=$LIBRARY_23 ingot cc -fuse-ld=$linker ./*.o -o named
    optimized_across_files ./named
    INGOT_CC=$TESTS/llvm-23/clang ingot cc -fuse-ld=$linker ./*.o -o beside
    optimized_across_files ./beside
done

# The library lies beside the clang that links, or beside one on PATH.
cc23 --ld-path="$INGOT" ./*.o -o plain
optimized_across_files ./plain
mkdir bin
ln -s "$LLVM_23/bin/clang-23" bin
PATH=$PWD/bin:$PATH cc --ld-path="$INGOT" ./*.o -o on-path
optimized_across_files ./on-path

# The newest supported clang wins over the plain name, and over a later release.
unset INGOT_CC
ln -s "$(command -v clang-22)" bin/clang
ln -s "$(command -v false)" bin/clang-39
PATH=$PWD/bin:$PATH has 'clang version 23' ingot cc --version

# But rustc could not index its bitcode, so build scripts get the newest that rustc can.
files <<'END'
--- cargo
#!/bin/sh
exec "$HOST_CC" --version
--- rustc
#!/bin/sh
echo "LLVM version: $RELEASE.1.0"
END
chmod +x cargo rustc
for release in 19 22 23; do
    PATH=$PWD/bin:$PATH CARGO=$PWD/cargo RUSTC=$PWD/rustc RELEASE=$release has "clang version $release" ingot cargo build
done

# This library has no build id. The cache keeps its hash, so a relink reads only its start.
lacks 'Build ID' readelf -n "$LIBRARY_23"
strace -f -e trace=read -P "$(realpath "$LIBRARY_23")" -o reads "$TESTS/llvm-23/clang" --ld-path="$INGOT" ./*.o -o again
[ "$(grep -c 'read(' reads)" -lt 20 ]
