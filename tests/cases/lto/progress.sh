# shellcheck shell=bash
# A slow link shows a progress bar on a terminal, and a link without a terminal says nothing.
echo 'int main(void) { return 0; }' >main.c
cc -O2 -flto -c main.c

(set +x && link_c -O2 -flto main.o -o quiet 2>errors)
prints '' cat errors

# The link cannot finish before something reads this pipe.
mkfifo app.lto.0.bc
TERM=xterm script --quiet --flush --return --command "clang-22 -O2 -flto --ld-path='$INGOT' -Wl,--save-temps,--lto-backend=llvm main.o -o app" screen >/dev/null &
for _ in $(seq 600); do
    if grep -qs 'ingot: generating code' screen; then break; fi
    sleep 0.1
done
cat app.lto.0.bc >/dev/null
wait $!
has 'ingot: generating code \[.*\] 0%' cat screen
./app
