# shellcheck shell=bash
# The output claims a processor feature only if every input does.
echo 'void f(void) {}' >f.c
echo 'void g(void) {}' >g.c
cc -fcf-protection=full -c f.c
cc -fcf-protection=return -c g.c
"$INGOT" -shared f.o -o out.so
has "x86 feature: IBT, SHSTK" llvm-readelf-22 -n out.so
has GNU_PROPERTY llvm-readelf-22 -l out.so
"$INGOT" -shared f.o g.o -o out.so
has "x86 feature: SHSTK" llvm-readelf-22 -n out.so
cc -fcf-protection=none -c g.c
"$INGOT" -shared f.o g.o -o out.so
lacks "x86 feature" llvm-readelf-22 -n out.so

# Raw data has no code to protect, however it was wrapped.
echo data >raw
"$INGOT" -r -b binary raw -o wrapped.o
llvm-objcopy-22 -I binary -O elf64-x86-64 raw copied.o
for data in "-b binary raw" wrapped.o copied.o; do
    # shellcheck disable=SC2086
    "$INGOT" -shared f.o $data -z cet-report=error -o out.so
    has "x86 feature: IBT, SHSTK$" llvm-readelf-22 -n out.so
done
"$INGOT" -shared -b binary raw -o out.so
lacks "x86 feature" llvm-readelf-22 -n out.so

# Under IBT, each jump through the GOT belongs to an entry that starts with a landing pad.
cat >calls.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
static int one(void) { return 1; }
static void *choose(void) { return one; }
static int chosen(void) __attribute__((ifunc("choose")));
void *volatile taken;
int main(void) { taken = puts; puts("called"); return atoi("1") - chosen(); }
EOF
for flags in -Wl,-z,lazy -Wl,-z,now "-Wl,-z,now -mcmodel=large"; do
    # shellcheck disable=SC2086
    link_c -fPIC -fcf-protection calls.c -Wl,-z,ibt $flags -o app
    prints called ./app
    llvm-objdump-22 -d --no-show-raw-insn -j .plt -j .plt.got app >stubs
    has "section .plt.got" cat stubs
    prints "$(grep -c 'jmpq.\*' stubs)" grep -c endbr64 stubs
done
