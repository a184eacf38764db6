# shellcheck shell=bash
# Frame pointers and branch protection are in the back end's code, and any other hardening sends a function to libLLVM.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- code.cpp
#include <setjmp.h>
#include <stdio.h>
#define F extern "C" __attribute__((noinline))
volatile int cell;
jmp_buf buffer;
F int leaf(int n) { return n + cell; }
F int by_pointer(int n) { return n * cell; }
int (*volatile pointer)(int) = by_pointer;
F int tail(int n) { return pointer(n); }
F int early_exit(int n) { return n > 5 ? n : leaf(n) + tail(n) + n; }
F int table(int n) {
    switch (n) {
    case 0: return leaf(n) + 1;
    case 1: return tail(n) * 3;
    case 2: cell = 4; return 9;
    case 3: return leaf(cell) - n;
    case 4: return early_exit(n) ^ 5;
    case 5: return cell;
    }
    return 0;
}
F int computed(int n) {
    static void *const labels[] = {&&even, &&odd};
    goto *labels[n & 1];
even: return leaf(n);
odd: return cell;
}
F void jump() { longjmp(buffer, 1); }
F int twice() { if (setjmp(buffer)) return 1; jump(); return 0; }
F void thrower(int n) { if (n) throw n; }
F int catcher(int n) { try { thrower(n); } catch (int caught) { return caught; } return 0; }
int main() {
    int sum = twice();
    for (int n = cell; n < 7; n++) sum += table(n) + computed(n) + catcher(n) + early_exit(n);
    printf("%d\n", sum);
    return 0;
}
--- chain.c
#include <stdio.h>
#define F __attribute__((noinline)) int
volatile int one = 1;
void **top;
F depth(void) { int n = 0; for (void **at = __builtin_frame_address(0); at != top; at = *at) n++; return n; }
F dynamic(void) { volatile char a[one * 64]; a[0] = 1; return depth() * a[0]; }
F early_exit(void) { return one ? dynamic() * one : 0; }
F busy(void) { int a = one, b = one, c = one, d = one, e = one, f = one, g = one; return early_exit() / a / b / c / d / e / f / g; }
F large(void) { volatile char a[70000]; a[one] = 1; return busy() * a[one]; }
int main(void) { top = __builtin_frame_address(0); printf("%d\n", large()); }
--- plain.c
int pick(int (*function)(int), int n) { volatile char a[64]; a[n] = 1; return function(a[2]) + 1; }
END

code() { "$target-linux-gnu-objdump" --no-show-raw-insn --no-addresses --disassemble="$1" app | tr -s ' \t\n' ' '; }

# declined FLAG...: the back end leaves the function alone.
declined() {
    for flag; do
        # shellcheck disable=SC2086
        cc -O2 -flto=thin -fPIC $flag -c plain.c
        link_by ingot cc -shared -nostdlib plain.o -o plain.so
        has 'instructions for libLLVM' cat report
        lacks "instructions for Ingot's back end" cat report
    done
}

check_x86_64() {
    ours cxx -O2 -fcf-protection code.cpp -Wl,--save-temps -o app
    prints "$1" run ./app
    has 'IBT, SHSTK' llvm-readelf-22 -n app.lto.0.o
    for name in by_pointer main; do has "<$name>: endbr64" code $name; done
    has 'notrack jmp' code table
    lacks notrack code tail
    has 'endbr64.*endbr64' code computed
    has 'setjmp@plt> endbr64' code twice
    has 'ret.*endbr64.*__cxa_begin_catch' code catcher
    ours cxx -O2 -fcf-protection=return code.cpp -Wl,--save-temps -o app
    has 'feature: SHSTK' llvm-readelf-22 -n app.lto.0.o

    echo 'int leaf(long n) { volatile int a[8]; return a[n] = 1; }' >leaf.c
    ours cc -O2 -mno-red-zone -shared leaf.c -o app
    has 'sub .*,%rsp' code leaf
    declined -mretpoline -mretpoline-external-thunk -mlvi-cfi -mlvi-hardening -mseses -mfunction-return=thunk-extern \
        -mindirect-branch-cs-prefix -mstack-protector-guard={global,'tls -mstack-protector-guard-offset=8'} \
        -mstack-alignment=32 -mfentry\ -pg -mskip-rax-setup -fsanitize=safe-stack -fms-hotpatch
}

check_aarch64() {
    local protection
    for protection in standard pac-ret+leaf bti; do
        ours cxx -O2 -mbranch-protection=$protection code.cpp -Wl,--save-temps -o app
        prints "$1" run ./app
        if [ $protection != bti ]; then
            has 'feature:.*PAC' llvm-readelf-22 -n app.lto.0.o
            for name in early_exit table catcher; do has 'paciasp.*(autiasp|retaa)' code $name; done
        fi
        if [ $protection = pac-ret+leaf ]; then has paciasp code leaf && continue; fi
        has 'feature: BTI' llvm-readelf-22 -n app.lto.0.o
        for name in by_pointer main; do has "<$name>: (bti c|paciasp)" code $name; done
        has 'bti j.*bti j' code computed
        has 'setjmp@plt> bti j' code twice
        has 'bti j.*__cxa_begin_catch' code catcher
    done
    # The emulator enforces BTI only in a file whose objects all have it.
    ours cxx -O2 -mbranch-protection=standard -fPIC -shared -nostartfiles -Dmain=start code.cpp -o libcode.so
    has 'feature: BTI' llvm-readelf-22 -n libcode.so
    echo 'int start(); int main() { start(); }' >start.cpp
    cxx --ld-path="$INGOT" start.cpp ./libcode.so -o app
    prints "$1" run ./app

    declined -mbranch-protection={pac-ret+b-key,pac-ret+pc} '-fsanitize=shadow-call-stack -ffixed-x18' -ffixed-x20 \
        '-mstack-protector-guard=sysreg -mstack-protector-guard-reg=sp_el0 -mstack-protector-guard-offset=8' \
        '-march=armv8.5-a+memtag -fsanitize=memtag-stack' -mgeneral-regs-only
}

check() {
    cxx --ld-path="$INGOT" code.cpp -o native
    "check_$target" "$(run ./native)"
    for flags in -O0 -O2 '-Os -momit-leaf-frame-pointer'; do
        # shellcheck disable=SC2086
        ours cc -fno-omit-frame-pointer $flags chain.c -o app
        prints 5 run ./app
    done
    ours cc -O2 -fPIC -shared plain.c -o plain.so
    declined -fzero-call-used-regs={used-gpr,all} -mspeculative-load-hardening -mharden-sls=all -fsanitize=kcfi \
        -fpatchable-function-entry=2 -mstackrealign -pg -fxray-instrument\ -fxray-instruction-threshold=1 -Wframe-larger-than=9999
}
on_both_targets check
