# shellcheck shell=bash
# What a module records about itself reaches the output, also when it shares a partition with another.
echo 'int other(void); int main(void) { return other(); }' >main.c
echo '__attribute__((noinline)) int other(void) { volatile int zero = 0; return zero; }' >other.c
cc -O2 -flto -frecord-command-line -DIN_MAIN -c main.c
cc -O2 -flto -frecord-command-line -DIN_OTHER -c other.c
link_c -O2 -flto main.o other.o -o app
./app
has IN_MAIN readelf -p .GCC.command.line app
has IN_OTHER readelf -p .GCC.command.line app
has 'clang version' readelf -p .comment app
