# shellcheck shell=bash
# A link through the plugin fails with a message that names the cause.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
cc -O2 -flto -c main.c twice.c offset.c
cc -O2 -flto --target=riscv64-linux-gnu -c offset.c -o foreign.o
head -c 900 twice.o >cut.o
ingot ar rcS cut.a cut.o
for linker in bfd gold mold; do
    fails ingot cc -fuse-ld=$linker main.o cut.o offset.o
    has 'cut.o: malformed bitcode' cat errors
    fails ingot cc -fuse-ld=$linker main.o twice.o offset.o -Wl,-plugin-opt=nonsense
    has 'bad option --plugin-opt=nonsense' cat errors
    fails ingot cc -fuse-ld=$linker main.o twice.o
    has 'undefined .*offset' cat errors
done
ingot ar rc foreign.a foreign.o
fails ingot cc -fuse-ld=bfd main.o twice.o foreign.a
has 'foreign.a\(foreign.o\) is for riscv64' cat errors
INGOT_LLVM=absent.so fails ingot cc -fuse-ld=bfd -Wl,-plugin-opt=lto-backend=llvm main.o twice.o offset.o
has 'absent.so cannot be loaded' cat errors

# clang -flto names LLVM's plugin first, which leaves ours nothing.
cc -flto -fuse-ld=bfd -Wl,-plugin,"$(ingot plugin-path)" main.o twice.o offset.o >messages 2>&1
has 'LLVMgold takes the bitcode' cat messages

# A damaged plugin is written again. A copy of Ingot has a plugin of its own, which no other case is using.
mkdir -p own/bin
cp "$INGOT" own/bin/ingot
plugin=$(own/bin/ingot plugin-path)
cp "$plugin" whole.so
: >"$plugin"
cmp whole.so "$(own/bin/ingot plugin-path)"
