# shellcheck shell=bash
# Response files and MRI scripts, also as other systems save them.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
cc -O2 -flto -c main.c twice.c offset.c
mv offset.o 'off set.o'
printf '\xef\xbb\xbfrc libone++.a\r\n"off set.o" main.o\r\n' >words
ingot ar @words
prints $'off set.o\nmain.o' ar t libone++.a

printf '\xef\xbb\xbf* merge\r\ncreate all.a ; here\r\nADDLIB libone++.a\r\naddmod twice.o, +\r\n twice.c\r\n' >script
printf 'delete main.o twice.c\r\nsave\r\nend\r\nnonsense' >>script
ingot ar -M <script
llvm-ar-22 rc expected.a 'off set.o' twice.o
cmp all.a expected.a

printf 'open all.a\nclear\naddlib libone++.a ("off set.o")\nreplace twice.o\nsave\n' | ingot ar -M
cmp all.a expected.a
printf 'createthin thin.a\naddmod twice.o\nsave\n' | ingot ar -M
prints '!<thin>' head -n1 thin.a

printf 'open all.a\naddmod main.o\naddmod absent.o\nsave\n' | fails ingot ar -M
has 'at line 3' cat errors
echo 'addmod main.o' | fails ingot ar -M
has 'begin with CREATE' cat errors
cmp all.a expected.a
