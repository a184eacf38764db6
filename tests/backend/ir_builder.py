"""Writes one function's instructions, and knows which values are at hand and which have yet to reach the checksum."""

from dataclasses import dataclass, field
from random import Random

from ir_types import F32, F64, I1, I32, I64, I128, VECTORS, WORDS, Type, constant, integer, literal, vector


@dataclass(eq=False, slots=True)
class Value:
    ty: Type
    name: str
    is_used: bool = False

    def __str__(self) -> str:
        return f"{self.ty.name} {self.name}"


@dataclass
class Area:
    """Initialized memory that is aligned to 16. One with a type is only accessed as that."""

    address: str
    size: int
    ty: Type | None = None
    is_constant: bool = False
    # Its address is never computed with or passed on, so that it can become registers.
    is_private: bool = False


@dataclass
class Callee:
    name: str
    convention: str
    result: Type
    parameters: list[Type]


@dataclass
class Program:
    """What the functions of one seed share. Each program keeps to a few types, so that its values meet."""

    random: Random
    name: str
    types: list[Type]
    declarations: set[str]
    throws: bool
    disguised_share: float = 0
    statements: list = field(default_factory=list)
    callees: list[Callee] = field(default_factory=list)
    definitions: list[str] = field(default_factory=list)


POINTER = Type("ptr", "p0")
VOID = Type("void")


class Builder:
    def __init__(self, program: Program, name: str, result: Type) -> None:
        self.program = program
        self.random = program.random
        self.name = name
        self.result = result
        self.lines: list[str] = []
        self.allocas: list[str] = []
        self.block = "entry"
        self.count = 0
        self.depth = 0
        self.values: list[Value] = []
        self.areas: list[Area] = []
        self.checksum = Value(I64, "0")
        self.has_labels = False

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, stem: str) -> str:
        self.count += 1
        return f"{stem}{self.count}"

    def start(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def do(self, text: str) -> None:
        self.lines.append(text)

    def add(self, ty: Type, text: str) -> Value:
        self.count += 1
        name = f"%v{self.count}"
        self.lines.append(f"{name} = {text}")
        return Value(ty, name)

    def keep(self, value: Value) -> Value:
        """Offers a value to later statements."""
        if value.name[0] == "%":
            self.values.append(Value(value.ty, value.name))
        return value

    def number(self, ty: Type, value: float) -> Value:
        return Value(ty, literal(ty, value))

    def constant(self, ty: Type) -> Value:
        return Value(ty, constant(self.random, ty))

    def binary(self, op: str, left: Value, right: Value | float) -> Value:
        name = right.name if isinstance(right, Value) else literal(left.ty, right)
        return self.add(left.ty, f"{op} {left}, {name}")

    def compare(self, predicate: str, left: Value, right: Value | float) -> Value:
        name = right.name if isinstance(right, Value) else literal(left.ty, right)
        return self.add(left.ty.of(I1), f"{'fcmp' if left.ty.is_float else 'icmp'} {predicate} {left}, {name}")

    def select(self, flag: Value, yes: Value, no: Value) -> Value:
        return self.add(yes.ty, f"select {flag}, {yes}, {no}")

    def cast(self, op: str, value: Value, ty: Type) -> Value:
        return value if value.ty is ty else self.add(ty, f"{op} {value} to {ty}")

    def resize(self, value: Value, ty: Type) -> Value:
        return self.cast("trunc" if ty.bits < value.ty.bits else self.random.choice(("zext", "sext")), value, ty)

    def intrinsic(self, ty: Type, name: str, *arguments: Value) -> Value:
        self.program.declarations.add(f"declare {ty} @llvm.{name}({', '.join(it.ty.name for it in arguments)})")
        text = f"call {ty} @llvm.{name}({', '.join(map(str, arguments))})"
        if ty is not VOID:
            return self.add(ty, text)
        self.do(text)
        return Value(VOID, "")

    def without_nan(self, value: Value) -> Value:
        """The bits of a NaN are up to the compiler, so they must never be seen."""
        if not value.ty.is_float:
            return value
        return self.select(self.compare("uno", value, 0), self.number(value.ty, -7.25), value)

    def some_type(self, is_float: bool | None = None, is_vector: bool | None = None) -> Type:
        """No aggregate. It is often that of the last value, which makes chains for instruction selection to match."""
        last = self.values[-1].ty
        for ty in (last if self.chance(0.6) else None, *self.random.choices(self.program.types, k=3)):
            if ty and ty.bits and is_float in (None, ty.is_float) and is_vector in (None, ty.lanes > 0):
                return ty
        choices = VECTORS if is_vector else [*WORDS, F32, F64]
        return self.random.choice([it for it in choices if is_float in (None, it.is_float)])

    def variable(self, ty: Type) -> Value:
        """A value that is no constant, unless it is an aggregate."""
        candidates = [it for it in self.values if it.ty is ty]
        if candidates and not (ty is I1 and candidates[-1].is_used and self.chance(0.7)):
            value = candidates[-1]
            if self.chance(0.8 if value.is_used else 0.2):
                value = self.random.choice(candidates)
            value.is_used = True
            return value
        if ty.members:
            return self.constant(ty)
        self.keep(self.make(ty))
        self.values[-1].is_used = True
        return self.values[-1]

    def operand(self, ty: Type, constant_share: float = 0.3) -> Value:
        return self.disguise(self.constant(ty)) if self.chance(constant_share) else self.variable(ty)

    def disguise(self, value: Value) -> Value:
        """Now and then, a phi that turns out to be this constant only after its users were first folded."""
        if not self.chance(self.program.disguised_share):
            return value
        other, number = self.variable(value.ty), self.variable(I64)
        never = self.compare("ne", self.binary("add", number, 1), self.binary("add", number, 1))
        before, dead, join = self.block, self.fresh("dead"), self.fresh("join")
        self.do(f"br {never if self.chance(0.7) else 'i1 false'}, label %{dead}, label %{join}")
        self.start(dead)
        self.do(f"br label %{join}")
        self.start(join)
        return self.add(value.ty, f"phi {value.ty} [ {value.name}, %{before} ], [ {other.name}, %{dead} ]")

    def make(self, ty: Type) -> Value:
        if ty.bits == 1:
            shapes = [it for it in VECTORS if it.lanes == ty.lanes and it.bits > 1] if ty.lanes else [I32, I64]
            source = self.random.choice(shapes)
            predicate = "ult" if source.is_float else self.random.choice(("slt", "ugt", "sge", "ule"))
            return self.compare(predicate, self.variable(source), self.operand(source))
        if ty.is_float:
            return self.binary("fmul", self.cast("sitofp", self.variable(ty.of(integer(ty.bits))), ty), 0.375)
        if not ty.lanes and ty.bits <= 64:
            return self.resize(self.variable(I64), ty)
        offset = self.random.randrange(32)
        loaded = ty if ty.lanes else I128
        value = self.add(loaded, f"load {loaded}, ptr getelementptr (i8, ptr @noise, i64 {offset}), align 1")
        return self.resize(value, ty)

    def condition(self) -> Value:
        return self.variable(I1)

    def observe(self, value: Value) -> None:
        """Makes the checksum depend on all of a value."""
        ty = value.ty
        value.is_used = True
        if ty.members:
            for index, member in enumerate(ty.members):
                self.observe(self.add(member, f"extractvalue {value}, {index}"))
            return
        value = self.without_nan(value)
        if ty.size > 64 and ty.lanes:
            words = self.cast("bitcast", value, vector(I64, ty.size // 64))
            parts = [self.add(I64, f"extractelement {words}, i32 {index}") for index in range(words.ty.lanes)]
        elif ty.size > 64:
            parts = [value, self.binary("lshr", value, 64)]
        else:
            parts = [self.cast("bitcast", value, integer(ty.size))]
        for part in parts:
            self.checksum = self.binary("add", self.binary("mul", self.checksum, 1000003), self.resize(part, I64))

    def observe_unused(self, first: int) -> None:
        for value in self.values[first:]:
            if not value.is_used or self.chance(0.1):
                self.observe(value)

    def statements(self, count: int) -> None:
        for statement in self.random.choices(self.program.statements, k=count):
            statement(self)
