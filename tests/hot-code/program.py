"""A program under construction: its files, and the statements that its functions are made of.

Every function has two unsigned variables, x and y, whose addresses are never taken. A statement reads them and changes
x. It has at most one call with effects in each expression, so the order of evaluation does not matter. A function uses
only statements that were made before it, so all recursion is deliberate and bounded.
"""

from dataclasses import dataclass, field
from itertools import count

from dice import Dice

PRELUDE = """typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long u64;
typedef u32 (*Callback)(u32, u32);
#ifdef __cplusplus
struct Failure { u32 value; };
extern "C" {
#endif
int printf(const char *, ...); void *malloc(u64); void free(void *);
extern u32 trace;"""
# A body takes in no statement that runs more statements than this, which bounds the program's run time.
MAX_COST = 150


@dataclass
class File:
    name: str
    lines: list[str] = field(default_factory=list)

    @property
    def is_cxx(self) -> bool:
        return self.name.endswith(".cpp")


@dataclass
class Statement:
    text: str
    cost: int
    is_cxx: bool


class Program:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.files = [File(name) for name in ["a.c", "b.c", "c.cpp", "d.cpp"]]
        self.main = File("main.cpp", ["u32 trace;"])
        self.native = File("native.cpp")
        self.declarations: list[str] = []
        self.classes: list[str] = []
        self.statements: list[Statement] = []
        self.numbers = count()
        # What the bodies made since this was last reset may run, in statements.
        self.cost = 0

    def name(self, stem: str) -> str:
        return f"{stem}{next(self.numbers)}"

    def file(self, is_cxx: bool = False, may_be_native: bool = False) -> File:
        if may_be_native and self.dice.favours("native", 0.15):
            return self.native
        return self.dice.choice([file for file in self.files if file.is_cxx or not is_cxx])

    def constant(self) -> str:
        return f"{self.dice.getrandbits(self.dice.choice([4, 12, 32])) | 3}u"

    def condition(self) -> str:
        mask = self.dice.choice([1, 3, 7, 31])
        return f"(({self.dice.choice(['x', 'y', 'x >> 9', 'x ^ y'])}) & {mask}) {self.dice.choice(['==', '!='])} 1"

    def arithmetic(self, length: int = 1) -> str:
        forms = ["x = x * {k} + y;", "x ^= x >> {s}; x += {k};", "x += (y ^ {k}) >> {s};", "x = (x << {s}) - x + {k};"]
        forms += ["x ^= y * {k};", "trace = trace * 5 + x;"][: 2 if self.dice.favours("effects", 0.2) else 1]
        chosen = self.dice.choices(forms, k=length)
        self.cost += 1 + length // 4
        return " ".join(form.format(k=self.constant(), s=self.dice.randrange(1, 20)) for form in chosen)

    def body(self, file: File, nesting: float = 0.4) -> str:
        """Returns some arithmetic, which is mixed with earlier statements as often as `nesting` says."""
        usable = [it for it in self.statements if it.cost <= MAX_COST and (file.is_cxx or not it.is_cxx)]
        parts = [self.arithmetic(self.dice.choice([1, 1, 2, 4]))]
        while usable and len(parts) < 3 and self.dice.chance(nesting):
            statement = self.dice.choice(usable)
            self.cost += statement.cost
            guard = f"if ({self.condition()}) " if self.dice.chance(0.3) else ""
            parts.append(guard + self.protected(file, statement.text, 0.2))
        self.dice.shuffle(parts)
        return "\n  ".join(parts)

    def protected(self, file: File, text: str, probability: float) -> str:
        if file.is_cxx and self.dice.chance(probability):
            return f"try {{ {text} }} catch (Failure &failure) {{ x = x * 3 + failure.value; }}"
        return f"{{ {text} }}"

    def define(self, file: File, head: str, body: str, noinline: float = 0.2) -> None:
        self.declarations.append(f"{head};")
        attribute = "__attribute__((noinline)) " if self.dice.chance(noinline) else ""
        file.lines.append(f"{attribute}{head} {{\n  {body}\n}}")

    def variable(self, file: File, declarator: str, value: str) -> None:
        self.declarations.append(f"extern {declarator};")
        file.lines.append(f"{declarator} = {value};")

    def function(self, stem: str, nesting: float = 0.4) -> str:
        """Defines a function of the type Callback, and returns its name."""
        name = self.name(stem)
        file = self.file(may_be_native=True)
        self.define(file, f"u32 {name}(u32 x, u32 y)", f"{self.body(file, nesting)} return x;")
        return name

    def sources(self) -> dict[str, str]:
        header = [PRELUDE, *self.declarations, "#ifdef __cplusplus\n}", *self.classes, "#endif\n"]
        sources = {"program.h": "\n".join(header)}
        for file in [*self.files, self.main, self.native]:
            sources[file.name] = "\n".join(['#include "program.h"', *file.lines, ""])
        return sources
