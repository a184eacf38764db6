"""What a statement can use at one place in a function, and the expressions made of that.

Every function stirs what it sees into a word `h`, from which its result and its stores come. Expressions have no side
effects, so the order of evaluation does not matter.
"""

from dataclasses import dataclass, replace

from dice import Dice
from model import Function, Program, Promise, Unit, Unwind, Variable
from syntax import CSyntax, RustSyntax

# The most that a function may cost and still be passed as a callback.
CALLBACK_COST = 40
NOT_FINITE = ['__builtin_nan("")', "__builtin_inf()"]


@dataclass
class Account:
    """The statements that one call of a function may run, and those written so far."""

    limit: int
    spent: int = 1


@dataclass
class Scope:
    dice: Dice
    program: Program
    unit: Unit
    callees: list[Function]
    account: Account
    # The ways of unwinding that something above is ready for.
    unwinds: Unwind
    words: tuple[str, ...] = ("h",)
    # They may be null.
    pointers: tuple[str, ...] = ()
    callbacks: tuple[str, ...] = ()
    # How often a statement here runs in one call.
    repeats: int = 1
    depth: int = 0

    @property
    def syntax(self) -> CSyntax:
        return RustSyntax() if self.unit.is_rust else CSyntax()

    def inner(self) -> "Scope":
        return replace(self, depth=self.depth + 1)

    def can_afford(self, cost: int) -> bool:
        return self.account.spent + cost * self.repeats <= self.account.limit

    def spend(self, cost: int) -> None:
        self.account.spent += cost * self.repeats

    def fresh(self, stem: str) -> str:
        return f"{stem}_{self.dice.getrandbits(40):x}"

    def constant(self) -> str:
        return self.syntax.number(self.dice.choice([0, 1, 2, 3, 7, self.dice.getrandbits(16)]))

    def word(self) -> str:
        operand = self.dice.choice(self.words)
        if self.dice.chance(0.5):
            return operand
        if self.dice.chance(0.3):
            return f"({operand} >> {self.dice.randint(1, 20)})"
        other = self.dice.choice([self.constant(), *self.words])
        return f"({operand} {self.dice.choice('+-*^&')} {other})"

    def condition(self) -> str:
        if self.dice.chance(0.25):
            return f"{self.dice.choice(self.words)} {self.dice.choice(['==', '!=', '>'])} {self.constant()}"
        return f"((h >> {self.dice.randrange(8)}) & {self.dice.choice([1, 1, 3])}) {self.dice.choice(['==', '!='])} 0"

    def stir(self, value: str) -> str:
        if self.dice.favours("mix", 0.3):
            return f"h = mix(h, {value});"
        return f"h = h * 31 + {value};"

    def real(self) -> str:
        """Returns a small whole number or, if the file's flags allow, sometimes not a finite one."""
        finite = f"(double)({self.word()} & 255)"
        if self.unit.has_fast_math:
            return finite
        return f"({self.condition()} ? {self.dice.choice(NOT_FINITE)} : {finite})"

    def stir_real(self, name: str) -> str:
        if self.unit.has_fast_math:
            return self.stir(f"(u64){name}")
        return self.stir(f"(__builtin_isnan({name}) ? 1001 : __builtin_isinf({name}) ? 1002 : (u64){name})")

    def variables(self) -> list[Variable]:
        return [variable for variable in self.program.variables if self.program.may_use(self.unit, variable)]

    def is_viewed_as_constant(self, variable: Variable) -> bool:
        """Declares the variable in this file, if this is its first use."""
        if variable not in self.unit.promises:
            has_constant_word = variable.length > 1 or not variable.is_written
            is_constant = (
                has_constant_word and not variable.definition_in(self.unit) and self.dice.favours("const", 0.3)
            )
            self.unit.promises[variable] = Promise.CONST if is_constant else Promise.NONE
        return self.unit.promises[variable] == Promise.CONST

    def cell(self, variable: Variable) -> str:
        """Returns a word of the variable that this file may read, and write unless the variable or view is constant."""
        is_constant = self.is_viewed_as_constant(variable)
        if variable.length == 1:
            return variable.name
        index = "0" if is_constant else self.dice.choice(["1", "1", "2", f"(2 + ({self.word()} & 1))"])
        return self.syntax.element(variable, index)

    def writable_cell(self) -> str:
        variables = [variable for variable in self.variables() if variable.is_written]
        self.dice.shuffle(variables)
        for variable in variables:
            if not self.is_viewed_as_constant(variable):
                return self.cell(variable)
        return "spare"
