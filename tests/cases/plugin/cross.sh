# shellcheck shell=bash
# Targets for which Ingot writes no ELF get LTO through their own GNU ld, as do others on request.
# shellcheck source=tests/tools.sh
source "$TESTS/tools.sh"
small_program
files <<'END'
--- varied.c
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
static __thread double scale;
static atomic_int calls;
asm(".text\n.globl in_assembly\nin_assembly: nop");
__attribute__((constructor)) static void start(void) {
    scale = atof("2.25") + atomic_fetch_add(&calls, 1);
    switch ((int)(sqrt(scale) * 2)) { case 3: break; default: abort(); }
}
END
for target in riscv64:riscv64 powerpc64le:ppc64le; do
    triple=${target%:*}-linux-gnu
    # RISC-V's ld 2.40 crashes on relocations in clang's DWARF 5, with or without LTO.
    ingot cc --target="$triple" -O2 -gdwarf-4 -c main.c twice.c offset.c varied.c
    if [ "$triple" = riscv64-linux-gnu ]; then host=(-fuse-ld=bfd); else host=(); fi
    rm -f libparts.a
    ingot ar rc libparts.a twice.o offset.o
    for mode in -pie -static; do
        has '^inlined twice into main' "$TESTS/checked-link" cc --target="$triple" -O2 $mode main.o varied.o libparts.a \
            "${host[@]}" -lm -o app -Wl,--lto-print-changes -Wl,--fatal-warnings 2>messages
        lacks 'warning:|Hard-float' cat messages
        prints 42 "qemu-${target#*:}" -L "/usr/$triple" ./app
        lacks twice llvm-nm-22 app
    done
done

# --wrap in a 32-bit object: a call in the same object is redirected, and a name that nothing calls needs no wrapper.
echo 'int called(void) { return 1; } int idle(void) { return 2; }' >wrapped.c
echo 'int called(void); int caller(void) { return called(); }' >caller.c
ingot cc -m32 -O2 -fPIC -nostdlib -shared wrapped.c caller.c -Wl,--wrap=called,--wrap=idle -o wrapped.so
prints __wrap_called llvm-nm-22 -D -u -j wrapped.so
prints $'called\ncaller\nidle' llvm-nm-22 -D -U -j wrapped.so
