"""The types that random programs use, and their constants, which favour the values at which code goes wrong."""

import struct
from dataclasses import dataclass
from functools import cache
from math import inf, nan
from random import Random

FLOATS = [0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 2.0, 0.1, 255.0, -128.0, 1e-40, 3e38, inf, -inf, nan]
FLOATS += [sign * 2.0**power for sign in (1, -1) for power in (23, 31, 32, 52, 63, 64, 127)]


@dataclass(frozen=True, eq=False)
class Type:
    """Each type exists once. A vector has the `bits` and `is_float` of its element, and a scalar has no lanes."""

    name: str
    suffix: str = ""
    bits: int = 0
    lanes: int = 0
    is_float: bool = False
    members: tuple["Type", ...] = ()

    def __str__(self) -> str:
        return self.name

    @property
    def element(self) -> "Type":
        return floating(self.bits) if self.is_float else integer(self.bits)

    @property
    def size(self) -> int:
        return self.bits * (self.lanes or 1)

    def of(self, element: "Type") -> "Type":
        """The same shape with another element."""
        return vector(element, self.lanes) if self.lanes else element


@cache
def integer(bits: int) -> Type:
    return Type(f"i{bits}", f"i{bits}", bits)


@cache
def floating(bits: int) -> Type:
    return Type("float" if bits == 32 else "double", f"f{bits}", bits, is_float=True)


@cache
def vector(element: Type, lanes: int) -> Type:
    return Type(f"<{lanes} x {element}>", f"v{lanes}{element.suffix}", element.bits, lanes, element.is_float)


@cache
def aggregate(*members: Type) -> Type:
    is_array = len(set(members)) == 1 and len(members) > 2
    name = f"[{len(members)} x {members[0]}]" if is_array else "{ " + ", ".join(map(str, members)) + " }"
    return Type(name, members=members)


I1, I8, I16, I32, I64, I128 = map(integer, (1, 8, 16, 32, 64, 128))
F32, F64 = floating(32), floating(64)
WORDS = [I8, I16, I32, I64]
VECTORS = [vector(it, n) for it in [I1, *WORDS, F32, F64] for n in (2, 4, 8, 16) if it.bits * n <= 128]
FULL_VECTORS = [it for it in VECTORS if it.size == 128]


def number(random: Random, bits: int) -> int:
    """A number of that width, without a sign."""
    draw = random.random()
    if draw < 0.35:
        value = int(random.random() * 14) - 3
    elif draw < 0.55:
        value = (1 << int(random.random() * bits)) - (draw < 0.45)
    elif draw < 0.75:
        edge = 1 << random.choice((7, 8, 12, 15, 16, 31, 32, 63, 64, bits - 1, bits - 1))
        value = random.choice((edge, edge - 1, edge + 1, -edge, -edge - 1))
    elif draw < 0.85:
        value = ((1 << random.randint(1, bits)) - 1) << random.randrange(bits)
    else:
        value = random.getrandbits(random.choice((7, 12, 31, bits, bits)))
    return value & ((1 << bits) - 1)


def scalar_literal(ty: Type, value: float) -> str:
    if ty.is_float:
        if ty.bits == 32:
            (value,) = struct.unpack("f", struct.pack("f", value))
        return "0x" + struct.pack(">d", value).hex()
    half = 1 << (ty.bits - 1)
    return str((int(value) + half) % (2 * half) - half)


def literal(ty: Type, value: float) -> str:
    text = scalar_literal(ty, value)
    return f"splat ({ty.element} {text})" if ty.lanes else text


def lanes_literal(ty: Type, values: list[float]) -> str:
    element = ty.element
    return "<" + ", ".join(f"{element} {scalar_literal(ty, value)}" for value in values) + ">"


def constant(random: Random, ty: Type) -> str:
    if ty.members:
        inside = ", ".join(f"{member} {constant(random, member)}" for member in ty.members)
        return f"{ty.name[0]} {inside} {ty.name[-1]}" if random.random() < 0.8 else "zeroinitializer"

    def draw() -> float:
        if not ty.is_float:
            return number(random, ty.bits)
        return random.choice(FLOATS) if random.random() < 0.5 else random.uniform(-300, 300)

    if ty.lanes and random.random() < 0.6:
        return lanes_literal(ty, [draw() for _ in range(ty.lanes)])
    return literal(ty, draw())
