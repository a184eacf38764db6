# shellcheck shell=bash
# An LTO option is honoured, warned about or refused; it is never dropped silently.
echo 'int main(void) { return 0; }' >main.c
cc -O2 -g -flto -c main.c

has '--lto-fuel=N' "$INGOT" --help

fails link_c -flto main.o -Wl,--lto-O7,--lto-polish -o app
has 'bad option --lto-O7' cat errors
has 'bad option --lto-polish' cat errors
fails link_c -flto main.o -Wl,-mllvm,-no-such-option -o app
has 'no-such-option' cat errors
[ ! -e app ]

# Ingot sets this option itself, and must step back.
link_c -O2 -flto main.o -Wl,-mllvm,-enable-misched=false -o app
./app
