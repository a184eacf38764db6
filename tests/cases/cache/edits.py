"""usage: edits.py SEED COUNT

Applies random edits to a generated program. After each, a link with the cache must give the bytes of one without,
and the program must print what a build without LTO prints.
"""

import os
import random
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

FILES, PER_FILE = 5, 24
LINKAGES = ["", "__attribute__((weak))", "__attribute__((noinline))", "__attribute__((cold))", "__attribute__((used))"]
COMPILE_FLAGS = [
    ["-O2"],
    ["-O1"],
    ["-Os"],
    ["-O2", "-g"],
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
rng = random.Random(int(sys.argv[1]))


@dataclass
class Function:
    steps: list
    linkage: str = ""
    callees: list = field(default_factory=list)
    blank_lines: int = 0


def new_steps():
    forms = ["x = x * {n}u + (x >> 7);", "x ^= table{f}[x & 3] + {n};", "if (x % {n} == 1) x += limit{f};"]
    count = rng.choice([1, 2, 30])
    return [rng.choice(forms).format(n=rng.randrange(3, 999), f=rng.randrange(FILES)) for _ in range(count)]


functions = [Function(new_steps()) for _ in range(FILES * PER_FILE)]
for number, function in enumerate(functions[1:], 1):
    function.callees = [rng.randrange(number)]
limits, writers = [rng.randrange(99) for _ in range(FILES)], set()
compile_flags, link_flags = [["-O2"]] * FILES, []


def source(file):
    lines = [f"extern unsigned limit{f}; extern const unsigned table{f}[4];" for f in range(FILES)]
    lines += [f"unsigned f{n}(unsigned);" for n in range(len(functions))]
    lines += [f"unsigned limit{file} = {limits[file]}; const unsigned table{file}[4] = {{1, {limits[file]}, 3, 4}};"]
    for number in range(file, len(functions), FILES):
        function = functions[number]
        lines += [""] * function.blank_lines + [f"{function.linkage} unsigned f{number}(unsigned x) {{"]
        lines += function.steps + [f"x += f{callee}(x);" for callee in function.callees]
        lines += [f"limit{file}++;"] * (number in writers) + ["return x; }"]
    if file == 0:
        calls = "".join(f"x = f{n}(x);" for n in range(0, len(functions), 2))
        lines += [
            "int printf(const char *, ...);",
            f'int main(int n, char **v) {{ unsigned x = n; {calls} printf("%u", x); }}',
        ]
    return "\n".join(lines)


def edit(kind):
    number, file = rng.randrange(1, len(functions)), rng.randrange(FILES)
    function = functions[number]
    match kind:
        case "body":
            function.steps = new_steps()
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
    """Returns how many partitions were reused."""
    for file in range(FILES):
        state = (source(file), compile_flags[file])
        if compiled.get(file) != state:
            compiled[file] = state
            Path(f"{file}.c").write_text(state[0])
            run("clang-22", "-flto=thin", *state[1], "-c", f"{file}.c")
            run("clang-22", "-c", f"{file}.c", "-o", f"{file}.native")
    link = ["clang-22", f"--ld-path={os.environ['INGOT']}", *link_flags, *(f"{file}.o" for file in range(FILES))]
    report = run(*link, "-Wl,--time", "-o", "warm")
    run(*link, "-Wl,--no-lto-cache", "-o", "cold")
    run("clang-22", "-fuse-ld=lld", *(f"{file}.native" for file in range(FILES)), "-o", "native")
    assert Path("warm").read_bytes() == Path("cold").read_bytes(), f"stale output after {description}"
    assert run("./warm") == run("./native"), f"wrong output after {description}"
    return sum(map(int, re.findall(r"(\d+) +partitions reused", report)))


KINDS = ["body", "constant", "writer", "linkage", "add caller", "remove caller", "lines", "compile flags", "link flags"]
reused = check("the first link")
for step in range(int(sys.argv[2])):
    if step % len(KINDS) == 0:
        rng.shuffle(KINDS)
    edit(KINDS[step % len(KINDS)])
    reused += check(f"edit {step}: {KINDS[step % len(KINDS)]}")
assert reused > 0, "the cache was never used"
