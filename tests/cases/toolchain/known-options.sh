# shellcheck shell=bash
# Ingot knows every option that lld adds to libLLVM's own, and says what it lacks if LLVM's programs are not installed.
echo '__thread int value; int _start(void) { return value; }' | cc -O2 -g -flto -xc -c - -o main.o
names() { grep -oE '^  --?[[:alnum:]][[:alnum:]_.-]*' | sed 's/^ *-*//' | sort -u; }
ld.lld-22 -mllvm -help-list-hidden main.o | names >of-lld
{ "$INGOT" -mllvm -help-list-hidden main.o || true; } | names >of-library
# `load` runs foreign code, and Ingot needs the integrated assembler.
comm -23 of-lld of-library | grep -vxE 'load|no-integrated-as' | sed 's/^/--mllvm=-/' >options
[ "$(wc -l <options)" -gt 40 ]
fails "$INGOT" @options main.o -o app
lacks 'unknown LLVM option' cat errors

# Those that rest on LLVM's own LTO say what to do.
fails "$INGOT" main.o --lto-emit-asm -plugin-opt=thinlto-index-only --lto-newpm-passes=gvn -o app
for remedy in --save-temps --thinlto-distributor --lto-passes; do has "help: .*$remedy" cat errors; done
fails "$INGOT" main.o --load-pass-plugin=plugin.so -o app
lacks unknown cat errors

# A release of which only the library is installed.
mkdir -p alone/lib
ln -s "$(ldd "$(command -v llc-22)" | grep -o '/.*libLLVM[^ ]*')" alone/lib/libLLVM.so.99.1
alone() { "$INGOT" --llvm-library=alone/lib/libLLVM.so.99.1 main.o -o app "$@"; }
fails alone -plugin-opt=-emulated-tls
has "cannot find LLVM 99's llc, which is needed for -emulated-tls" cat errors
[ ! -e app ]
for _ in cold warm; do
    alone -plugin-opt=dwo_dir=dwo 2>warnings
    has 'warning: .*llc, which is needed for split DWARF' cat warnings
    has 'DW_AT_name.*"_start"' llvm-dwarfdump-22 app
done
