# shellcheck shell=bash
# A huge switch whose cases become constants turns into a table, and phis follow the cases that were inlined into.
python3 - <<'END'
def write(name, case):
    cases = "".join(f"case {n}: {case.replace('#', str(n))} break;\n" for n in range(1100))
    head = f"unsigned mix(unsigned, unsigned); __attribute__((noinline)) unsigned {name}(unsigned x, unsigned y)"
    open(f"{name}.c", "w").write(f"{head} {{ switch (x) {{ {cases} }} return x + y; }}")
write("constants", "return mix(#, # * # * 77u);")
write("joined", "x = mix(mix(y, #), y); y += #;")
END
files <<'END'
--- main.c
int printf(const char *, ...);
unsigned constants(unsigned, unsigned), joined(unsigned, unsigned);
unsigned mix(unsigned a, unsigned b) { return a * 3 ^ b; }
int main(int n, char **v) {
    unsigned sum = n;
    for (int i = 0; i < 1200; i++) sum = sum * 31 + constants(i, sum) + joined(i, sum);
    printf("%u\n", sum);
}
END
cc -fuse-ld=lld ./*.c -o native
link_c -O1 -flto ./*.c -Wl,--save-temps -o app
prints "$(./native)" ./app
lacks ' call ' ir joined
# The first stage is the one that makes tables.
has '"ingot-step-0"' ir
has 'switch\.table\.constants' llvm-objdump-22 -h app.lto.*.o
