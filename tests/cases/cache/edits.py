"""usage: edits.py SEED COUNT

Applies random edits to a generated program in C and C++. After each, a link with the cache must give the bytes of one without,
and the program must print what a build without LTO prints.
"""

import os
import random
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

FILES = 5
PER_FILE = 24
LINKAGES = ["", "__attribute__((weak))", "__attribute__((noinline))", "__attribute__((cold))", "__attribute__((used))"]
COMPILE_FLAGS = [
    ["-O2"],
    ["-O1"],
    ["-Os"],
    ["-O2", "-g"],
    ["-O1", "-g"],
    ["-O0"],
    ["-O2", "-march=x86-64-v2"],
    ["-O2", "-fstack-protector-all"],
]
LINK_FLAGS = [
    [],
    ["-Wl,--lto-O1"],
    ["-Wl,-plugin-opt=mcpu=nehalem"],
    ["-no-pie"],
    ["-rdynamic"],
    ["-Wl,-S"],
    ["-Wl,-mllvm,-align-all-functions=6"],
    ["-Wl,-u,f7"],
]
# Between them, these give every pass something that one edit can start or stop.
STEPS = [
    "x = x * {n}u + (x >> 7);",
    "x ^= table{f}[x & 3] + {n};",
    "if (x % {n} == 1) x += limit{f};",
]
RARE_STEPS = [
    'x += length{f}("text {n}");',
    "x += scaled{f}(x, {small}, x + {n});",
    "x += twin{f}(x);",
    "x += hooks{f}[{small}](x);",
    "hooks{f}[0] = twin{f};",
    "if (x == {n}) fail{f}();",
    "unread{f} = x;",
    "for (unsigned i = 0; i < (x & 7); i++) x += twin{f}(i);",
    "{{ unsigned a[2] = {{x, {n}}}, b[2]; swap{f}(b, a); x += b[{small}]; }}",
    "x += jump{f}(x);",
    '__asm__("" : "+r"(x));',
]
CXX_STEPS = ["x += boxed<{small}>(x);", "x += Square(x).area();", "x += area(Square({n}));", "x += guarded(x);"]
DECLARATIONS = """
extern unsigned limit{f}, unread{f}, (*hooks{f}[2])(unsigned); extern const unsigned table{f}[4];
unsigned length{f}(const char *), scaled{f}(unsigned, unsigned, unsigned), twin{f}(unsigned), jump{f}(unsigned);
void fail{f}(void), swap{f}(unsigned *, const unsigned *);
"""
DEFINITIONS = """
unsigned limit{f} = {limit}, unread{f}; const unsigned table{f}[4] = {{1, {limit}, 3, 4}};
unsigned length{f}(const char *text) {{ unsigned n = 0; while (*text) n = n * 3 + *text++; return n; }}
__attribute__((noinline)) unsigned scaled{f}(unsigned x, unsigned by, unsigned) {{ return by ? x * {limit} : 5; }}
__attribute__((noinline)) unsigned twin{f}(unsigned x) {{ return (x ^ x >> 3) * {parity}; }}
static unsigned hook(unsigned x) {{ return x + {limit}; }}
unsigned (*hooks{f}[2])(unsigned) = {{hook, twin{f}}};
void fail{f}(void) {{ if ({limit} % 2) __builtin_trap(); }}
void swap{f}(unsigned *__restrict to, const unsigned *__restrict from) {{ to[0] = from[1]; to[1] = from[0]; }}
unsigned jump{f}(unsigned x) {{ static void *to[] = {{&&even, &&odd}}; goto *to[x & 1]; even: x *= 3; odd: return x; }}
"""
CXX_HEADER = """
template <unsigned N> struct Box { unsigned value; __attribute__((noinline)) unsigned get() { return value + N; } };
template <unsigned N> unsigned boxed(unsigned x) { return Box<N>{x}.get(); }
struct Shape { virtual unsigned area() const = 0; };
struct Square : Shape { unsigned side; Square(unsigned side) : side(side) {} unsigned area() const { return side * side; } };
__attribute__((noinline)) inline unsigned area(const Shape &shape) { return shape.area(); }
__attribute__((noinline)) inline void check(unsigned x) { if (x % 5 == 0) throw x; }
inline unsigned guarded(unsigned x) { try { check(x); return 1; } catch (unsigned thrown) { return thrown; } }
extern "C" {
"""
rng = random.Random(int(sys.argv[1]))


@dataclass
class Function:
    steps: list
    linkage: str = ""
    callees: list = field(default_factory=list)
    blank_lines: int = 0


def is_cxx(file):
    return file % 2 == 1


def new_step(forms):
    return rng.choice(forms).format(n=rng.randrange(3, 999), f=rng.randrange(FILES), small=rng.randrange(2))


def rare_step(number):
    if is_cxx(number % FILES):
        return new_step(RARE_STEPS + CXX_STEPS)
    return new_step(RARE_STEPS)


def new_steps(number):
    steps = [new_step(STEPS) for _ in range(rng.choice([1, 2, 30]))]
    rare = rare_step(number)
    if rng.random() < 0.4:
        steps.append(rare)
    return steps


functions = [Function(new_steps(number)) for number in range(FILES * PER_FILE)]
for number, function in enumerate(functions[1:], 1):
    function.callees = [rng.randrange(number)]
limits = [rng.randrange(99) for _ in range(FILES)]
writers = set()
compile_flags = [rng.choice([["-O2"], ["-O2", "-g"]]) for _ in range(FILES)]
link_flags = []


def source(file):
    lines = [CXX_HEADER] if is_cxx(file) else []
    lines += [DECLARATIONS.format(f=f) for f in range(FILES)]
    lines += [f"unsigned f{n}(unsigned);" for n in range(len(functions))]
    lines += [DEFINITIONS.format(f=file, limit=limits[file], parity=limits[file] % 2 + 2)]
    for number in range(file, len(functions), FILES):
        function = functions[number]
        lines += [""] * function.blank_lines + [f"{function.linkage} unsigned f{number}(unsigned x) {{"]
        lines += function.steps + [f"x += f{callee}(x);" for callee in function.callees]
        if number in writers:
            lines.append(f"limit{file}++;")
        lines.append("return x; }")
    if file == 0:
        calls = "".join(f"x = f{n}(x);" for n in range(0, len(functions), 2))
        lines += [
            "int printf(const char *, ...);",
            f'int main(int n, char **v) {{ unsigned x = n; {calls} printf("%u", x); }}',
        ]
    if is_cxx(file):
        lines.append("}")
    return "\n".join(lines)


def edit(kind):
    number = rng.randrange(1, len(functions))
    file = rng.randrange(FILES)
    function = functions[number]
    match kind:
        case "body":
            function.steps = new_steps(number)
        case "add step":
            function.steps.append(rare_step(number))
        case "constant":
            limits[file] += 1
        case "writer":
            writers.add(number & ~1)
        case "linkage":
            function.linkage = rng.choice(LINKAGES[1:])
        case "add caller":
            function.callees.append(rng.randrange(number))
        case "remove caller":
            function.callees.clear()
        case "lines":
            function.blank_lines += 1
        case "compile flags":
            compile_flags[file] = rng.choice(COMPILE_FLAGS[1:])
        case "link flags":
            link_flags[:] = rng.choice(LINK_FLAGS)


def run(*command):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT).stdout


compiled = {}


def check(description):
    """Returns what --time says."""
    for file in range(FILES):
        state = (source(file), compile_flags[file])
        if compiled.get(file) != state:
            compiled[file] = state
            Path(f"{file}.c").write_text(state[0])
            compiler = ["clang-22", "-w", "-x", "c++" if is_cxx(file) else "c", "-c", f"{file}.c"]
            run(*compiler, "-flto=thin", *state[1])
            run(*compiler, "-o", f"{file}.native")
    link = ["clang++-22", f"--ld-path={os.environ['INGOT']}", *link_flags, *(f"{file}.o" for file in range(FILES))]
    report = run(*link, "-Wl,--time", "-o", "warm")
    assert "an entry was wrong" not in report, report
    run(*link, "-Wl,--no-lto-cache", "-o", "cold")
    run("clang++-22", "-fuse-ld=lld", *(f"{file}.native" for file in range(FILES)), "-o", "native")
    assert Path("warm").read_bytes() == Path("cold").read_bytes(), f"stale output after {description}"
    assert run("./warm") == run("./native"), f"wrong output after {description}"
    return report


KINDS = ["body", "add step", "constant", "writer", "linkage", "add caller", "remove caller", "lines"]
KINDS += ["compile flags", "link flags"]
reports = check("the first link")
for step in range(int(sys.argv[2])):
    if step % len(KINDS) == 0:
        rng.shuffle(KINDS)
    edit(KINDS[step % len(KINDS)])
    reports += check(f"edit {step}: {KINDS[step % len(KINDS)]}")
for figure in ["partitions reused", "analyses reused", "unchanged bodies read"]:
    assert sum(map(int, re.findall(rf"(\d+) +{figure}", reports))) > 0, f"no {figure}"
