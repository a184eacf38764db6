"""Puts shapes together into a program whose loops keep them busy, and writes the script that builds and judges it."""

import calls
import data
from dice import Dice
from program import Program, Statement

SHAPES = [
    *[calls.hierarchy, calls.table, calls.callback, calls.constant_argument, calls.early_exit, calls.recursion],
    *[calls.family, calls.exception],
    *[data.heap_block, data.by_reference, data.global_beside_pointer, data.range_check, data.null_check],
]
STATEMENTS_PER_NEST = 4


def generate(dice: Dice) -> Program:
    program = Program(dice)
    for _ in range(dice.randint(12, 22)):
        shape = dice.favourite(dict.fromkeys(SHAPES, 1.0))
        program.cost = 1
        texts = shape(program)
        program.statements += [Statement(text, program.cost, shape is calls.hierarchy) for text in texts]
    statements = dice.sample(program.statements, len(program.statements))
    starts = range(0, len(statements), STATEMENTS_PER_NEST)
    nests = [add_nest(program, statements[start : start + STATEMENTS_PER_NEST]) for start in starts]
    lines = program.main.lines
    lines.append("int main(int count, char **) {\n  u32 x = 1;")
    for nest in nests:
        call = program.protected(program.main, f"x += {nest}(x + i, count + 3);", 1)
        lines.append(f'  for (u32 i = 0; i < count + 2; i++) {call}\n  printf("{nest} %u %u\\n", x, trace);')
    lines.append("}")
    return program


def add_nest(program: Program, statements: list[Statement]) -> str:
    name = program.name("nest")
    file = program.file(is_cxx=any(statement.is_cxx for statement in statements))
    loops = " ".join(f"for (u32 {it} = 0; {it} < n; {it}++)" for it in "ijk")
    inner = "\n    ".join(program.protected(file, statement.text, 0.7) for statement in statements)
    # Some values of y never occur in training, so code that a profile calls cold does run later.
    body = f"{loops} {{\n    u32 y = (i * n + j) * 8 + k * (n - 3) * 2 + k / 4;\n    {inner}\n  }} return x;"
    program.define(file, f"u32 {name}(u32 x, u32 n)", body, 0.5)
    return name


def script(program: Program, has_profile: bool) -> list[str]:
    """The commands need $INGOT and $CHECKED_LINK. The link leaves its list of changes in ./changes."""
    dice = program.dice
    level = dice.weighted({"-O2": 3, "-O3": 2, "-Os": 1, "-Oz": 1})
    common = "-w -fexceptions -fPIE"
    names = [file.name for file in [*program.files, program.main]]
    objects = " ".join(f"{name.partition('.')[0]}.o" for name in [*names, program.native.name])
    lines = [
        f"clang-22 {common} -O0 -c {' '.join(names)} native.cpp",
        f"clang++-22 -fuse-ld=lld {objects} -o oracle",
        "./oracle >expected",
        "./oracle more >>expected",
        f"clang-22 {common} {level} -c native.cpp",
    ]
    if has_profile:
        lines += [
            f"clang-22 {common} {level} -fprofile-generate -c {' '.join(names)}",
            f"clang++-22 -fuse-ld=lld -fprofile-generate {objects} -o training",
            "LLVM_PROFILE_FILE=raw.profraw ./training >/dev/null",
            "llvm-profdata-22 merge raw.profraw -o counts.profdata",
        ]
        common += " -fprofile-use=counts.profdata"
    form = dice.choice(["thin", "full"])
    for name in names:
        own_level = dice.choice(["-O2", "-Os"]) if not has_profile and dice.chance(0.1) else level
        lines.append(f"clang-22 {common} {own_level}{' -g' * dice.chance(0.3)} -flto={form} -c {name}")
    link = f'clang++-22 --ld-path="$CHECKED_LINK" {level} -flto={form} -Wl,--lto-print-changes'
    lines.append(f"{link} {objects} -o app >changes")
    return [*lines, "./app >actual", "./app more >>actual", "diff expected actual"]
