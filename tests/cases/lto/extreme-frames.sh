# shellcheck shell=bash
# With thousands of stack slots, those that are never live together are shared, and the others lose their lifetime
# markers. Thousands of values that are live at once are spilled. LLVM gets the same code with -g.
python3 - <<'END'
def write(name, *lines):
    code = "".join(line.replace("#", str(n)) + "\n" for line in lines for n in range(1100))
    function = f"__attribute__((noinline)) unsigned {name}(unsigned x) {{ unsigned all = x; step(&all); {code} step(&all); return x + all; }}"
    open(f"{name}.cpp", "w").write(f'#include "helpers.h"\n{function}')
write("apart", "{ unsigned a = x, b = #; step(&a); step(&b); x = a * 3 + b; }")
write("unwinding", "try { Guard guard{x}; check(#); } catch (unsigned n) { x += n; }")
write("together", "unsigned v# = x + #; step(&v#);", "x = x * 3 + v#;")
write("promoted", "unsigned v#; set(&v#, next(#));", "if (next(#) & 1) set(&v#, x);", "x = next(x) + v#;")
END
files <<'END'
--- helpers.h
extern "C" {
void step(unsigned *) noexcept, set(unsigned *, unsigned) noexcept, check(unsigned);
unsigned next(unsigned) noexcept, apart(unsigned), unwinding(unsigned), together(unsigned), promoted(unsigned);
}
struct Guard { unsigned value; ~Guard() { step(&value); } };
--- opaque.cc
#include "helpers.h"
unsigned seen;
void step(unsigned *p) noexcept { seen = seen * 7 + *p; *p = *p * 5 + 1; }
void check(unsigned n) { if (n % 100 == 7) throw n; }
unsigned next(unsigned n) noexcept { return (n + seen) * 2654435761u >> 7; }
--- main.cpp
#include "helpers.h"
extern "C" int printf(const char *, ...);
void set(unsigned *p, unsigned value) noexcept { *p = value; }
int main(int n, char **v) {
    printf("%u ", apart(n));
    printf("%u ", unwinding(n));
    printf("%u ", together(n));
    printf("%u\n", promoted(n));
}
END
cxx -c opaque.cc
cxx -fuse-ld=lld ./*.cpp opaque.o -o native
link_cxx -O1 -flto ./*.cpp opaque.o -Wl,--save-temps -o app
prints "$(./native)" ./app
prints 3 grep -c alloca <(ir apart)
prints 2 grep -c alloca <(ir unwinding)
prints 1101 grep -c alloca <(ir together)
lacks llvm.lifetime ir together
has 'load volatile' ir promoted
lacks volatile ir apart

code() { for partition in "$1".lto.*.bc; do opt-22 -S -strip-debug "$partition"; done | sed -n 's/, !.*//; /^  /p'; }
cxx --ld-path="$INGOT" -O1 -g -flto ./*.cpp opaque.o -Wl,--save-temps -o debug
cmp <(code app) <(code debug)
