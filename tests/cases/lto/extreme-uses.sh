# shellcheck shell=bash
# A value with thousands of uses in a row is copied, and a long chain of short blocks is cut. Uses that are spread
# over the cases of a switch do not count, and -g changes no code.
python3 - <<'END'
def write(name, code):
    declarations = "void put(int, unsigned); int is(unsigned, unsigned); unsigned mix(unsigned, unsigned);"
    open(f"{name}.c", "w").write(f"{declarations} __attribute__((noinline)) unsigned {name}(unsigned x) {{ {code} return x; }}")
write("stores", "".join(f"put({n}, x + {n * n});\n" for n in range(1, 1500)))
write("fewer", "".join(f"put({n}, x ^ {n * n});\n" for n in range(1500, 2400)))
write("cases", "switch (x) {" + "".join(f"case {3 * n}: return mix(x + {n}, cells[1] * {n});\n" for n in range(1100)) + "}")
write("chain", "".join(f"if (is(cells[{n}] & 3, 1)) x = mix(x, cells[{n + 1}]);\n" for n in range(1700)))
END
files <<'END'
--- cells.h
extern unsigned cells[2400];
--- helpers.c
unsigned cells[2400];
void put(int at, unsigned value) { cells[at] = value; }
int is(unsigned a, unsigned b) { return a == b; }
unsigned mix(unsigned a, unsigned b) { return a * 3 ^ b; }
--- main.c
int printf(const char *, ...);
unsigned stores(unsigned), fewer(unsigned), cases(unsigned), chain(unsigned);
int main(int n, char **v) {
    unsigned sum = stores(n);
    sum += fewer(n + 1);
    for (int i = 0; i < 2400; i++) sum = sum * 31 + cells[i] + cases(i) + chain(i);
    printf("%u\n", sum);
}
END
cc -include cells.h -fuse-ld=lld ./*.c -o native
link_c -O1 -flto -include cells.h ./*.c -Wl,--save-temps -o app
prints "$(./native)" ./app
prints 2 grep -c 'call i32 asm sideeffect "", "=r,0"' <(ir stores)
has 'callbr void asm sideeffect "", ""' ir chain
lacks ' asm ' ir fewer
lacks ' asm ' ir cases

cc --ld-path="$INGOT" -O1 -g -flto -include cells.h ./*.c -o debug
llvm-objcopy-22 -O binary -j .text app app.text
llvm-objcopy-22 -O binary -j .text debug debug.text
cmp app.text debug.text
