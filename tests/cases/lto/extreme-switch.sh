# shellcheck shell=bash
# A huge switch whose cases become constants turns into a table, and the cases of any other meet in groups.
python3 - <<'END'
def write(name, case, stride=1):
    cases = "".join(f"case {n * stride}: {case.replace('#', str(n))} break;\n" for n in range(2100))
    head = f"unsigned mix(unsigned, unsigned); __attribute__((noinline)) unsigned {name}(unsigned x, unsigned y)"
    open(f"{name}.c", "w").write(f"{head} {{ switch (x) {{ {cases} }} return x + y; }}")
write("constants", "return mix(#, # * # * 77u);")
write("sparse", "return mix(#, # * # * 77u);", 3)
write("joined", "x = mix(mix(y, #), y); y += #;")
END
files <<'END'
--- main.c
int printf(const char *, ...);
unsigned constants(unsigned, unsigned), sparse(unsigned, unsigned), joined(unsigned, unsigned);
unsigned mix(unsigned a, unsigned b) { return a * 3 ^ b; }
int main(int n, char **v) {
    unsigned sum = n;
    for (int i = 0; i < 6400; i++) sum = sum * 31 + constants(i, sum) + sparse(i, sum) + joined(i, sum);
    printf("%u\n", sum);
}
END
cc -fuse-ld=lld ./*.c -o native
link_c -O1 -flto ./*.c -o app
prints "$(./native)" ./app
link_c -O1 -flto ./*.c -Wl,--save-temps,--lto-backend=llvm -o app
prints "$(./native)" ./app
lacks 'call .*@mix' ir
lacks ' asm ' ir constants
prints 9 grep -c 'call void asm sideeffect "", ""' <(ir sparse)
prints 9 grep -c 'call void asm sideeffect "", ""' <(ir joined)
# The first stage is the one that makes tables.
has '"ingot-step-0"' ir
has 'switch\.table\.constants' llvm-objdump-22 -h app.lto.*.o
