# shellcheck shell=bash
# The link's LLVM options hold for a retarget too, or the link is refused.
echo 'int one(void) { return 1; } int two(void) { return 2; }' | cc -O2 -fPIC -flto=thin -xc -c - -o lib.o
store() { "$INGOT" -shared lib.o --store-bitcode -o lib.so "$@"; }
echo '-align-all-functions 10' >options
for spelling in --mllvm=-align-all-functions=10 -plugin-opt=-align-all-functions=10 --mllvm=@options; do
    store $spelling
    mkdir -p elsewhere && cp lib.so elsewhere
    for step in true 'strip lib.so'; do
        (cd elsewhere && $step && "$INGOT" retarget lib.so --cpu=x86-64-v2)
        has '[048c]00 T one' llvm-nm-22 -D elsewhere/lib.so
        has '[048c]00 T two' llvm-nm-22 -D elsewhere/lib.so
    done
done

cp lib.so before
for option in -info-output-file=log -print-after-all -codegen-data-use-path=data; do
    fails store --mllvm=$option
    has "store-bitcode and -mllvm $option cannot be used together" cat errors
done
cmp lib.so before

# So is every option that LLVM's own help says takes a file, but for the one that Ingot handles itself.
llc-22 --help-list-hidden | grep -oiE '^ +-[a-z0-9-]+=<[^>]*(file|path|dir)' | sed '/lto-pass-remarks/d; s/=.*/=x/; s/^ */--mllvm=/' >all
fails store @all --error-limit=0
prints "$(wc -l <all)" grep -c 'cannot be used together' errors
