# shellcheck shell=bash
# However a link ends, the jobserver gets back exactly the tokens that it lent, through a FIFO or through descriptors.
mkfifo tokens gate
exec 7<>tokens
printf '%s\n' 'void waits(void) { __asm__(".include \"gate\""); }' | cc -O2 -fPIC -flto -xc -c - -o waits.o

free_tokens() {
    local taken=
    read -r -t 2 -N "$1" taken <&7 || true
    read -r -t 0.1 -N 1 <&7 && taken+=$REPLY
    echo "$taken"
}

for channel in "fifo:$PWD/tokens" 7,7; do
    for signal in TERM KILL ABRT none; do
        printf ++++ >&7
        MAKEFLAGS="-j5 --jobserver-auth=$channel" "$INGOT" -shared --threads=4 waits.o -o library.so &
        # This returns once the assembler reads the gate, when the link holds three tokens.
        exec 3>gate
        prints + free_tokens 1
        if [ $signal = none ]; then exec 3>&- && wait $!; else kill -$signal $! && ! wait $!; fi
        exec 3>&-
        prints +++ free_tokens 3
    done
done
