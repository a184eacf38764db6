"""Writes C for random signatures: callers that take arguments from one buffer, and callees that put them in another."""

from dataclasses import dataclass
from random import Random

NARROW = ["_Bool", "signed char", "unsigned char", "short", "unsigned short"]
INTEGERS = [*NARROW, "int", "unsigned", "long", "unsigned long", "__int128", "unsigned __int128", "void *"]
VECTORS = {
    f"{lane}_{size}": f"{lane} __attribute__((vector_size({size})))"
    for lane in ["char", "short", "int", "long", "float", "double"]
    for size in [8, 16]
    if (lane, size) not in [("long", 8), ("double", 8)]
}
FLOATS = ["float", "double"] * 4 + ["_Complex float", "_Complex double"]
# What a signature mostly has, so that each kind of register runs out.
PALETTES = [INTEGERS, FLOATS, list(VECTORS), INTEGERS + FLOATS, INTEGERS + FLOATS + list(VECTORS)]
ATTRIBUTES = [""] * 20 + ["packed", "packed", "aligned(16)", "aligned(16)", "packed, aligned(4)"]

HEADER = """#include <stdarg.h>
#include <stddef.h>
extern char sent[] __attribute__((aligned(64))), got[] __attribute__((aligned(64)));
extern long sent_wide[], got_wide[];
extern int dirt;
struct leaf { unsigned offset, size, is_bool; };
#define JOIN(a, b) a##b
#define NAME(side, name) JOIN(side, name)
"""


@dataclass
class Type:
    name: str
    # The path and the type of each scalar in it.
    leaves: list[tuple[str, str]]


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.header = [HEADER, *(f"typedef {text} {name};" for name, text in VECTORS.items())]
        self.side = ['#include "types.h"']
        self.tables = ['#include "types.h"']

    def type(self, palette: list[str], depth: int = 0, in_union: bool = False) -> Type:
        random = self.random
        if depth > 1 or random.random() < 0.65:
            name = random.choice([it for it in palette if not (in_union and it == "_Bool")])
            return Type(name, [("", name)])
        kind = random.choice(["struct"] * 4 + ["union"])
        if random.random() < 0.3:
            palette = [random.choice([it for it in palette if it != "_Bool"])]
        fields = []
        leaves = []
        for index in range(random.choice([1, 1, 2, 2, 2, 3, 4, 5])):
            member = self.type(palette, depth + 1, in_union or kind == "union")
            length = random.choice([0] * 8 + [1, 2, 3, 4] + [37] * (len(member.leaves) == 1 and depth == 0))
            fields.append(f"{member.name} m{index}{f'[{length}]' if length else ''};")
            for element in [f"[{it}]" for it in range(length)] or [""]:
                leaves += [(f".m{index}{element}{path}", scalar) for path, scalar in member.leaves]
        attribute = "aligned(32)" if random.random() < 0.01 else random.choice(ATTRIBUTES)
        name = f"{kind} t{len(self.header)}"
        self.header.append(f"{name} {{ {' '.join(fields)} }} __attribute__(({attribute}));")
        return Type(name, leaves)

    def signature(self, number: int) -> None:
        random = self.random
        palette = random.choice(PALETTES)
        count = random.choice([1, 2, 4, 7, 9, 10, 12, 18])
        named = random.randint(1, count) if random.random() < 0.3 else None
        # The last named argument, and those after it, must be of types that C does not promote.
        promoted = [it for it in palette if it not in [*NARROW, "float"]]
        types = [self.type(promoted if named and index >= named - 1 else palette) for index in range(count)]
        result = self.type(random.choice(PALETTES))
        values = {f"a{index}": it for index, it in enumerate(types)} | {"result": result}
        record = f"struct io{number}"
        sent, got = (f"(({record} *){buffer})->" for buffer in ["sent", "got"])

        def send(name: str) -> str:
            # The addition leaves other bits in the register, which an extension must replace.
            is_dirty = values[name].name in NARROW[1:]
            return f"({values[name].name})({sent}{name} + dirt)" if is_dirty else sent + name

        def widen(buffer: str, index: int, source: str) -> str:
            return f" {buffer}_wide[{index}] = {source};" if [*types, result][index].name in NARROW else ""

        parameters = ", ".join(
            [f"{it.name} a{index}" for index, it in enumerate(types[:named])] + ["..."] * bool(named)
        )
        self.header.append(f"{record} {{ {' '.join(f'{it.name} {name};' for name, it in values.items())} }};")
        self.header += [f"{result.name} {side}_f{number}({parameters});" for side in ["left", "right"]]

        lines = [f"__attribute__((noinline)) {result.name} NAME(SELF, _f{number})({parameters}) {{"]
        lines += [f"{got}a{index} = a{index};" + widen("got", index, f"a{index}") for index in range(named or count)]
        if named:
            lines.append(f"va_list list, copy; va_start(list, a{named - 1});")
            copied = random.randint(named, count)
            for index in range(named, count):
                lines += ["va_copy(copy, list);"] * (index == copied)
                lines.append(f"{got}a{index} = va_arg({'copy' if index >= copied else 'list'}, {types[index].name});")
        lines.append(f"return {send('result')}; }}")

        callee = f"NAME(PEER, _f{number})"
        lines.append(f"void NAME(SELF, _c{number})(void) {{")
        if random.random() < 0.3:
            lines.append(f"__typeof__({callee}) *volatile pointer = {callee};")
            callee = "pointer"
        lines.append(f"{result.name} result = {callee}({', '.join(send(f'a{index}') for index in range(count))});")
        lines.append(f"{got}result = result;" + widen("got", count, "result"))
        lines.append("".join(widen("sent", index, sent + name) for index, name in enumerate(values)) + " }")
        self.side += lines

        leaves = [
            f"{{offsetof({record}, {name}{path}), sizeof({scalar}), {int(scalar == '_Bool')}}}"
            for name, it in values.items()
            for path, scalar in it.leaves
        ]
        self.tables.append(f"static const struct leaf leaves{number}[] = {{{', '.join(leaves)}, {{0}}}};")


def list_callers(count: int) -> str:
    """The table that calls_main.c goes through."""
    declarations = "".join(f"void left_c{it}(void), right_c{it}(void);\n" for it in range(count))
    rows = ", ".join(f"{{leaves{it}, {{left_c{it}, right_c{it}}}}}" for it in range(count))
    return f"{declarations}static const struct {{ const struct leaf *leaves; void (*callers[2])(void); }} all[] = {{{rows}}};"


def write(seed: int, count: int) -> dict[str, str]:
    """side.c is compiled twice: with SELF as `left` and PEER as `right`, and the other way round."""
    writer = Writer(seed)
    for number in range(count):
        writer.signature(number)
    writer.tables.append(list_callers(count))
    parts = {"types.h": writer.header, "side.c": writer.side, "tables.h": writer.tables}
    return {name: "\n".join(lines) + "\n" for name, lines in parts.items()}
