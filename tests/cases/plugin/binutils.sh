# shellcheck shell=bash
# GNU ar and nm read bitcode through the plugin.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
cc -O2 -flto -c main.c twice.c offset.c
plugin=$(ingot plugin-path)
ln -s "$plugin" link.so
prints $'main T\noffset U\nprintf U\ntwice U' eval "nm --plugin ./link.so -P main.o | cut -d' ' -f1,2"
ar --plugin "$plugin" rcS lib.a twice.o offset.o
ranlib --plugin "$plugin" lib.a
has '^twice in twice.o' llvm-nm-22 --print-armap lib.a
has '^offset in offset.o' llvm-nm-22 --print-armap lib.a
has 'T offset' nm --plugin "$plugin" lib.a

# The system has LLVM's plugins too. A copy of ours cannot find Ingot, which shows whose work the above was.
cp "$plugin" copy.so
nm --plugin ./copy.so main.o >listed 2>&1 || true
has 'cannot run .*ingot plugin-path' cat listed
lacks 'T main' cat listed
