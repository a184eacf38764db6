"""Writes the two sides as IR, for signatures that C cannot give but rustc and the optimizer do."""

from random import Random

from calls_source import HEADER, list_callers

INTEGERS = {"i1": 1, "i8": 1, "i16": 2, "i24": 3, "i32": 4, "i48": 6, "i64": 8, "ptr": 8}
FLOATS = {"float": 4, "double": 8}
VECTORS = {"<2 x float>": 8, "<8 x i8>": 8, "<2 x i32>": 8, "<4 x float>": 16, "<8 x i16>": 16, "<2 x i64>": 16}
SIZES = INTEGERS | FLOATS | VECTORS | {"i128": 16}
PALETTES = [[*INTEGERS], [*INTEGERS, "i128", "i128"], [*FLOATS], [*FLOATS, *VECTORS], [*SIZES]]
SLOT = 16


class Value:
    """An argument or a result. Each of its members has a slot in the buffers."""

    def __init__(self, random: Random, palette: list[str], slots: list[str], most: int) -> None:
        form = random.choice(["scalar"] * 4 + ["struct", "array"])
        count = random.randint(1, most)
        self.is_scalar = form == "scalar"
        if self.is_scalar:
            self.members = [random.choice(palette)]
            self.type = self.members[0]
        elif form == "array":
            self.members = [random.choice(["i64", *FLOATS, *VECTORS])] * count
            self.type = f"[{count} x {self.members[0]}]"
        else:
            self.members = random.choices([it for it in palette if it != "i128"], k=count)
            self.type = f"{{{', '.join(self.members)}}}"
        self.attribute = random.choice(["", "zeroext", "signext"]) if self.type in ["i1", "i8", "i16"] else ""
        self.first = len(slots)
        slots += self.members

    def load(self, name: str) -> list[str]:
        lines = []
        whole = "poison"
        for index, member in enumerate(self.members):
            address = f"ptr getelementptr (i8, ptr @sent, i64 {(self.first + index) * SLOT})"
            part = name if self.is_scalar else f"{name}.{index}"
            lines.append(f"{part} = load volatile {member}, {address}")
            if not self.is_scalar:
                joined = name if index == len(self.members) - 1 else f"{part}.joined"
                lines.append(f"{joined} = insertvalue {self.type} {whole}, {member} {part}, {index}")
                whole = joined
        return lines

    def store(self, name: str) -> list[str]:
        lines = []
        for index, member in enumerate(self.members):
            part = name if self.is_scalar else f"{name}.{index}"
            lines += [f"{part} = extractvalue {self.type} {name}, {index}"] * (not self.is_scalar)
            if member == "i1":
                lines.append(f"{part}.byte = zext i1 {part} to i8")
                member, part = "i8", f"{part}.byte"
            lines.append(f"store {member} {part}, ptr getelementptr (i8, ptr @got, i64 {(self.first + index) * SLOT})")
        return lines


def write(seed: int, count: int) -> dict[str, str]:
    """Gives left.ll, right.ll and tables.h."""
    random = Random(seed)
    side = ["@sent = external global i8, align 64", "@got = external global i8, align 64"]
    tables = [HEADER]
    for number in range(count):
        slots: list[str] = []
        palette = random.choice(PALETTES)
        arguments = [Value(random, palette, slots, 4) for _ in range(random.choice([1, 3, 6, 9, 12]))]
        result = Value(random, random.choice(PALETTES), slots, random.choice([2, 2, 3]))
        start = f"{random.choice(['ccc', 'fastcc'])} {result.attribute} {result.type}"
        listed = ", ".join(f"{it.type} {it.attribute} %a{index}" for index, it in enumerate(arguments))
        side += [f"declare {start} @PEER_f{number}({listed})", f"define {start} @SELF_f{number}({listed}) noinline {{"]
        side += [line for index, it in enumerate(arguments) for line in it.store(f"%a{index}")]
        side += [*result.load("%r"), f"ret {result.type} %r", "}", f"define void @SELF_c{number}() {{"]
        side += [line for index, it in enumerate(arguments) for line in it.load(f"%a{index}")]
        side += [f"%r = call {start} @PEER_f{number}({listed})", *result.store("%r"), "ret void", "}"]
        leaves = "".join(f"{{{at * SLOT}, {SIZES[it]}, {int(it == 'i1')}}}, " for at, it in enumerate(slots))
        tables.append(f"static const struct leaf leaves{number}[] = {{{leaves}{{0}}}};")
    text = "\n".join(side) + "\n"
    return {
        "left.ll": text.replace("SELF", "left").replace("PEER", "right"),
        "right.ll": text.replace("SELF", "right").replace("PEER", "left"),
        "tables.h": "\n".join([*tables, list_callers(count)]),
    }
