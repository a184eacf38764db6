# shellcheck shell=bash
# However a program is stripped, it stores no debug info and no local name, and can still be retargeted.
# shellcheck source=tests/cases/retarget/secrets.bash
source "$TESTS/cases/retarget/secrets.bash"
write_secret_sources
retarget() { "$INGOT" retarget --cpu=x86-64-v2 "$@"; }

# check_stripped PROGRAM: it may keep its own symbols, but nothing that it stores or that retargeting writes has them.
check_stripped() {
    runs "./$1"
    lacks secret stored_text "$1"
    has 'stripped +yes' retarget "$1" --info
    retarget "$1"
    runs "./$1"
    keeps_secrets "$1"
    lacks '\.debug' llvm-readelf-22 -S "$1"
}

for flags in -g0 '-g -flto=full -frecord-command-line'; do
    # shellcheck disable=SC2086 # Several flags.
    compile_secrets $flags
    link_secrets -Wl,--store-bitcode -o whole
    has secret_function stored_text whole

    # Unstripped, it keeps its names and its order.
    retarget whole -o moved
    runs ./moved
    local_names() { llvm-nm-22 -n "$1" | grep -o ' . .*secret.*' | sed 's/\.llvm\..*//' | cut -c4-; }
    prints "$(local_names whole)" local_names moved

    for tool in strip llvm-strip-22 'strip --strip-unneeded' 'strip --strip-debug' 'llvm-strip-22 --strip-debug'; do
        $tool whole -o stripped 2>messages
        test ! -s messages
        check_stripped stripped
        if [[ $tool == *debug ]]; then has ' T main' llvm-nm-22 stripped; else lacks symtab llvm-readelf-22 -S stripped; fi
    done
    for option in -s -S; do
        link_secrets -Wl,--store-bitcode,$option -o stripped
        check_stripped stripped
    done
done
has secret_field llvm-dwarfdump-22 moved
has secret_native_field llvm-dwarfdump-22 moved
llvm-dwarfdump-22 --verify --quiet moved

# One tool after the other, and after a retarget.
strip moved
llvm-strip-22 moved
check_stripped moved
for tool in objcopy llvm-objcopy-22; do
    $tool --compress-debug-sections whole compressed
    retarget compressed
    has secret_field llvm-dwarfdump-22 compressed
done

# A side file keeps all, but gives a stripped program nothing back.
link_secrets -Wl,--store-bitcode=side.bc -o app
retarget app --bitcode=side.bc
has secret_field llvm-dwarfdump-22 app
strip --strip-debug app
retarget app --bitcode=side.bc
keeps_secrets app
runs ./app
link_secrets -Wl,--store-bitcode=side.bc,-s -o app
keeps_secrets side.bc

compile_secrets
link_secrets -Wl,--store-bitcode,--discard-all -o app
lacks secret stored_text app
link_secrets -static -Wl,--store-bitcode,--emit-relocs,--gc-sections -o app
strip app
check_stripped app

compile_secrets -g --target=aarch64-linux-gnu
link_secrets --target=aarch64-linux-gnu -Wl,--store-bitcode -o app
llvm-strip-22 app
"$INGOT" retarget app --cpu=neoverse-v1
keeps_secrets app
runs qemu-aarch64 -L /usr/aarch64-linux-gnu -cpu max ./app
