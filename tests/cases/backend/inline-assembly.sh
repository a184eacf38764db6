# shellcheck shell=bash
# Ingot's back end takes simple assembly on registers, keeps what it says, and leaves the rest to libLLVM.
# shellcheck source=tests/cases/backend/both-targets.bash
source "$TESTS/cases/backend/both-targets.bash"
files <<'END'
--- opaque.c
int printf(const char *, ...);
static long hide(long x) { __asm__("/* %0 */" : "+r"(x)); return x; }
int main(int n, char **v) {
    char bytes[2] = {1, 2};
    short small = 7;
    __asm__ volatile("" : "+r"(small) : "g"(bytes) : "memory");
    printf("%ld %d %d\n", hide(40) + hide(n), small, bytes[1]);
}
--- simple.c
int printf(const char *, ...);
static const char *above(unsigned a, unsigned b, const char *yes, const char *no) {
    __asm__("cmp %2, %1\n\tcmova %3, %0" : "+r"(no) : "r"(a), "r"(b), "r"(yes) : "cc");
    return no;
}
static unsigned long add_wide(unsigned long low, unsigned long high, unsigned long more) {
    __asm__("addq %2, %0; adcq %q3, %1" : "+&r"(low), "+&r"(high) : "r"(more), "r"(0L) : "cc");
    return low ^ high;
}
static long less(long x) {
    __asm__("addq %q1, %0; addq %q2, %0" : "+&r"(x) : "ri"(-1), "g"((short)-2) : "cc");
    return x;
}
// The callers keep values in rbx, which this overwrites.
__attribute__((noinline)) static unsigned vendor(void) {
    unsigned a = 0, b, c = 0, d;
    __asm__ volatile("cpuid" : "+a"(a), "=b"(b), "+c"(c), "=d"(d));
    return b;
}
static unsigned swapped_vendor(void) {
    unsigned a = 0, c = 0, d;
    unsigned long b;
    __asm__ volatile("xchgq %%rbx, %q1\n cpuid\n xchgq %%rbx, %q1" : "+a"(a), "=r"(b), "+c"(c), "=d"(d));
    return b;
}
__attribute__((noinline)) static long aligned(int n) {
    long sum = 0;
    __asm__ volatile(".p2align 6\n pause");
    for (int i = 0; i < n; i++) {
        __asm__ volatile(".p2align 5\n lfence");
        sum += i * i;
    }
    return sum;
}
int main(int n, char **v) {
    for (int i = 0; i < 3 * n; i++) {
        int is_same = vendor() == swapped_vendor();
        printf("%s %lx %d %ld\n", above(i, n, "yes", "no"), add_wide(-2L, n, i), is_same, aligned(i + 3));
    }
    printf("%ld\n", less(n));
}
--- harder.c
int main(int n, char **v) { __asm__("incl %0" : "+m"(n)); return n - 2; }
END

hides_values() {
    ours cc -O2 opaque.c -o app
    prints '41 7 2' run ./app
}
on_both_targets hides_values

target=x86_64
cc -O2 simple.c -o native
for level in -O0 -O2; do
    ours cc $level simple.c -o app
    prints "$(./native)" ./app
    llvm-objdump-22 -d --no-show-raw-insn app >code
    has '[048c]0:\s+pause' cat code
    has '[02468ace]0:\s+lfence' cat code
done

link_by ingot cc -O2 harder.c -o app
has 'instructions for libLLVM: assembly' cat report
./app
