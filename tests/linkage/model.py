"""What a random program is made of, and which file may use which symbol.

The generator never computes a program's result. It only keeps the result from depending on the optimizer. Mostly that
takes one rule: a compiler may bind a file's uses of a name to the file's own strong definition, so a file does not
use a name if the link may choose another definition for it.
"""

from dataclasses import dataclass, field
from enum import Enum, Flag, auto


class Language(Enum):
    C = "c"
    CXX = "cpp"
    RUST = "rs"


class Image(Enum):
    LIBRARY = "libparts.so"
    EXECUTABLE = "app"


class Binding(Enum):
    STATIC = auto()
    STRONG = auto()
    WEAK = auto()
    COMMON = auto()


class Type(Enum):
    """A parameter's or result's type, as C spells it."""

    VOID = "void"
    WORD = "u64"
    BYTE = "signed char"
    REAL = "double"
    POINTER = "u64 *"
    CALLBACK = "callback"


class Unwind(Flag):
    """The ways to leave a function without returning."""

    NEVER = 0
    THROW = auto()
    THREAD_EXIT = auto()


class Promise(Enum):
    """What one file's declaration says of a function. That file's calls keep to it, and other files' do not."""

    NONE = ""
    WEAK = "weak"
    CONST = "const"
    PURE = "pure"
    NOTHROW = "nothrow"
    NORETURN = "noreturn"
    NONNULL = "nonnull"
    RETURNS_NONNULL = "returns_nonnull"


@dataclass(eq=False)
class Unit:
    """A source file."""

    number: int
    language: Language
    image: Image
    flags: list[str]
    # "thin" or "full", or None for machine code.
    lto: str | None
    in_archive: bool
    # The views of the symbols that it uses. For a variable, the promise CONST stands for `extern const`.
    promises: dict["Symbol", Promise] = field(default_factory=dict)
    # Source text that goes before the definitions, by the name that it declares.
    support: dict[str, str] = field(default_factory=dict)
    definitions: list["Definition"] = field(default_factory=list)

    @property
    def source(self) -> str:
        return f"unit{self.number}.{self.language.value}"

    @property
    def is_rust(self) -> bool:
        return self.language == Language.RUST

    @property
    def has_exceptions(self) -> bool:
        return "-fexceptions" in self.flags

    @property
    def has_fast_math(self) -> bool:
        return "-ffast-math" in self.flags or "-ffinite-math-only" in self.flags


@dataclass(eq=False)
class Definition:
    symbol: "Symbol"
    unit: Unit
    binding: Binding
    visibility: str
    attributes: list[str] = field(default_factory=list)
    # A function's statements, or a variable's initial values.
    body: list[str] = field(default_factory=list)
    alias_of: "Symbol | None" = None
    in_assembly: bool = False
    # Whether enough code follows it to end a partition.
    is_padded: bool = False


@dataclass(eq=False)
class Symbol:
    name: str
    definitions: list[Definition] = field(default_factory=list)
    # Files that may not use it, for a reason that its definitions do not show.
    barred: set[Unit] = field(default_factory=set)
    has_other_name: bool = False

    @property
    def suits_rust(self) -> bool:
        raise NotImplementedError

    def definition_in(self, unit: Unit) -> Definition | None:
        return next((definition for definition in self.definitions if definition.unit is unit), None)

    def definitions_in(self, image: Image) -> list[Definition]:
        return [definition for definition in self.definitions if definition.unit.image == image]


@dataclass(eq=False)
class Variable(Symbol):
    """A word, or an array of them. An array's first word is never written, so any file may view it as constant."""

    length: int = 1
    is_written: bool = True
    is_thread_local: bool = False

    @property
    def suits_rust(self) -> bool:
        return not self.is_thread_local


@dataclass(eq=False)
class Function(Symbol):
    """Its first parameter is a word.

    If it is guarded, all its definitions treat two values of that word alike: with 0 they have no effect and return
    something finite and not null, and with 1 they unwind if they ever do. That is what lets files make promises.
    """

    result: Type = Type.WORD
    parameters: tuple[Type, ...] = (Type.WORD,)
    unwinds: Unwind = Unwind.NEVER
    is_guarded: bool = False
    # A bound on the statements that a call runs.
    cost: int = 1

    @property
    def suits_rust(self) -> bool:
        return self.result in (Type.VOID, Type.WORD) and set(self.parameters) <= {Type.WORD, Type.POINTER}


@dataclass
class Program:
    # In link order.
    units: list[Unit]
    is_pie: bool
    link_flags: dict[Image, list[str]]
    variables: list[Variable] = field(default_factory=list)
    # A function calls only those before it, so every call ends.
    functions: list[Function] = field(default_factory=list)
    # The files that define functions of the C library, and helpers that all files share.
    providers: dict[str, Unit] = field(default_factory=dict)

    def units_in(self, image: Image) -> list[Unit]:
        return [unit for unit in self.units if unit.image == image]

    def may_use(self, unit: Unit, symbol: Symbol) -> bool:
        if unit in symbol.barred or (unit.is_rust and not symbol.suits_rust):
            return False
        own = symbol.definition_in(unit)
        if own:
            return own.binding != Binding.STRONG or not self.may_bind_wrongly(own)
        first = symbol.definitions[0]
        if first.binding == Binding.STATIC:
            return False
        if symbol.definitions_in(unit.image):
            return True
        # Position-dependent code takes a library's symbols over, with copy relocations and canonical PLT entries.
        if not self.is_pie and unit.image == Image.EXECUTABLE:
            return first.visibility == "default" and not symbol.has_other_name
        return first.visibility != "hidden"

    def may_bind_wrongly(self, strong: Definition) -> bool:
        unit = strong.unit
        rivals = [rival for rival in strong.symbol.definitions_in(unit.image) if rival.binding == Binding.STRONG]
        if any(rival.unit.number < unit.number for rival in rivals):
            return True
        if unit.image == Image.EXECUTABLE or strong.visibility != "default":
            return False
        return bool(strong.symbol.definitions_in(Image.EXECUTABLE)) and "-fsemantic-interposition" not in unit.flags
