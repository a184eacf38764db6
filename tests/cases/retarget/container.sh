# shellcheck shell=bash
# The container: bad ones are refused, and none can make `retarget` touch another file.
container() { python3 "$TESTS/cases/retarget/container.py" "$@"; }

echo 'int puts(const char *); int main(void) { puts("hello"); }' >main.c
cc -O2 -flto -c main.c
link_c main.o -Wl,--store-bitcode -o app
link_c main.o -Wl,--store-bitcode,--threads=1,--no-lto-cache -o again
cmp app again
llvm-objcopy-22 --dump-section .ingot.bitcode=good app

install_bad() { objcopy --update-section .ingot.bitcode=bad --remove-section .debug.ingot app changed; }
# refused PATTERN: with ./bad as its container, the program is left as it is.
refused() {
    install_bad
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
cp good bad && printf '\3' | dd of=bad bs=1 seek=8 conv=notrunc status=none
refused 'has format version 3, which is newer'
cp good bad && printf '\1' | dd of=bad bs=1 seek=8 conv=notrunc status=none
refused 'truncated or damaged'
fails "$INGOT" retarget main.c

for option in Map output o dependency-file llvm-library thinlto-distributor script library reproduce; do
    container option app $option victim >bad
    refused "the stored option \"$option\" is not one that Ingot stores"
done
for option in victim @victim -info-output-file=victim -load=victim -print-changed=diff; do
    container option app mllvm $option >bad
    refused "the stored LLVM option \"$option\" is not one that Ingot stores"
done
echo 'INPUT(main.o)' >script
container input app script >bad
refused 'is neither ELF nor bitcode'
echo '__asm__(".incbin \"main.c\"");' | cc -flto -xc -c - -o includes.o
container input app includes.o >bad
refused 'assembly that includes a file'
echo '-Map=victim' >arguments
container option app soname @arguments >bad
install_bad
"$INGOT" retarget changed
test ! -e victim

link_c main.o -Wl,--store-bitcode,-z,now -o other
llvm-objcopy-22 --dump-section .debug.ingot=foreign other
objcopy --update-section .debug.ingot=foreign app changed
fails "$INGOT" retarget changed
has 'the section .debug.ingot of changed is from another link' cat errors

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
