# shellcheck shell=bash
# A Makefile with a static library, with the tools as two words and as one.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
# shellcheck disable=SC2016
printf 'CFLAGS = -O2\napp: main.o libparts.a\n\t$(CC) $^ -o $@\nlibparts.a: libparts.a(twice.o offset.o)\n' >Makefile
set_up
CC='ingot cc' AR='ingot ar' make
optimized_across_files ./app
linked_by_ingot app
mv app first
rm main.o libparts.a
make CC=ingot-cc AR=ingot-ar
cmp app first

cc -flto -fuse-ld=ingot main.o libparts.a -o app
linked_by_ingot app
