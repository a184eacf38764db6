# shellcheck shell=bash
# The container: old ones open, bad ones are refused, and none can make `retarget` touch another file.
container() { python3 "$TESTS/cases/retarget/container.py" "$@"; }

# This file must never be made again: it stands for what users have stored.
cp "$TESTS/cases/retarget/version-1.elf" old
"$INGOT" retarget old --cpu=x86-64-v2
chmod +x old
prints 'stored 42' ./old

echo 'int puts(const char *); int main(void) { puts("hello"); }' >main.c
cc -O2 -flto -c main.c
link_c main.o -Wl,--store-bitcode -o app
link_c main.o -Wl,--store-bitcode,--threads=1,--no-lto-cache -o again
cmp app again
llvm-objcopy-22 --dump-section .ingot.bitcode=good app

# refused PATTERN: with ./bad as its container, the program is left as it is.
refused() {
    llvm-objcopy-22 --update-section .ingot.bitcode=bad app changed
    cp changed before
    fails "$INGOT" retarget changed
    has "$1" cat errors
    cmp changed before
}
for size in 10 30 1000; do
    head -c $size good >bad
    refused 'the stored bitcode in changed is truncated or damaged'
done
cp good bad && printf 'XX' | dd of=bad bs=1 seek=700 conv=notrunc status=none
refused 'truncated or damaged'
cp good bad && printf '\2' | dd of=bad bs=1 seek=8 conv=notrunc status=none
refused 'has format version 2, which is newer'
fails "$INGOT" retarget main.c

for option in Map output o dependency-file llvm-library mllvm thinlto-distributor script library reproduce; do
    container option app $option victim >bad
    refused "the stored option \"$option\" is not one that Ingot stores"
done
echo 'INPUT(main.o)' >script
container input app script >bad
refused 'is neither ELF nor bitcode'
echo '__asm__(".incbin \"main.c\"");' | cc -flto -xc -c - -o includes.o
container input app includes.o >bad
refused 'assembly that includes a file'
echo '-Map=victim' >arguments
container option app soname @arguments >bad
llvm-objcopy-22 --update-section .ingot.bitcode=bad app changed
"$INGOT" retarget changed
test ! -e victim

fails link_c main.o includes.o -Wl,--store-bitcode
has 'in includes.o' cat errors
fails link_c main.o -Wl,--store-bitcode,--exclude-libs=ALL
has 'store-bitcode and --exclude-libs cannot be used together' cat errors
fails link_c main.c -Wl,--store-bitcode
has 'the link has no bitcode' cat errors

link_c main.o -Wl,--build-id=none,--store-bitcode=app.bc -o app
link_c main.o -Wl,--store-bitcode=other.bc,-z,now -o other
fails "$INGOT" retarget app
has 'in a side file' cat errors
fails "$INGOT" retarget app --bitcode other.bc
has 'other.bc is not the bitcode of this build of app' cat errors
llvm-objcopy-22 --remove-section .ingot.bitcode app
for cpu in x86-64-v2 native; do "$INGOT" retarget app --bitcode app.bc --cpu=$cpu; done
prints hello ./app
