# shellcheck shell=bash
# A very long block is cut into pieces, and a long chain of single callers is freed as it is inlined.
python3 - <<'END'
steps = "".join(f"x = (x ^ x >> {n % 13 + 1}) * {2 * n + 3}u + cells[{n % 7}]; cells[{n % 5}] = x;" for n in range(2000))
open("long.c", "w").write(f"volatile unsigned cells[7]; __attribute__((noinline)) unsigned longest(unsigned x) {{ {steps} return x; }}")
for side in 0, 1:
    links = (f"unsigned f{n + 1}(unsigned); unsigned f{n}(unsigned x) {{ return f{n + 1}(x * 3 + {n}) ^ x; }}" for n in range(side, 2000, 2))
    open(f"chain{side}.c", "w").write("\n".join(links))
END
files <<'END'
--- main.c
int printf(const char *, ...);
unsigned longest(unsigned), f0(unsigned);
unsigned f2000(unsigned x) { return x; }
int main(int n, char **v) { printf("%u %u\n", longest(n), f0(n)); }
END
cc -w -fuse-ld=lld ./*.c -o native
link_c -O1 -flto ./*.c -Wl,--save-temps,--lto-print-changes -o app >changes
prints "$(./native)" ./app
has 'callbr void asm sideeffect "", ""' ir longest
changed 'inlined f1001 into f1000'
has '^removed f1001$' grep -A2 -x 'inlined f1001 into f1000' changes
