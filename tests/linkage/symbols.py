"""Chooses which files define a symbol, and how: weak, common or duplicate definitions, visibility and aliases."""

from dice import Dice
from model import Binding, Definition, Function, Program, Symbol, Type, Unit, Unwind, Variable


def define(symbol: Symbol, unit: Unit, binding: Binding = Binding.STRONG, visibility: str = "default") -> Definition:
    definition = Definition(symbol, unit, binding, visibility)
    symbol.definitions.append(definition)
    unit.definitions.append(definition)
    return definition


def can_define(unit: Unit, symbol: Symbol) -> bool:
    if not isinstance(symbol, Function):
        return not unit.is_rust
    if unit.is_rust:
        return symbol.suits_rust and not symbol.unwinds
    if unit.has_fast_math and Type.REAL in (symbol.result, *symbol.parameters):
        return False
    return unit.has_exceptions or Unwind.THROW not in symbol.unwinds


def choose_binding(dice: Dice, unit: Unit, symbol: Symbol) -> Binding:
    if isinstance(symbol, Variable) and "-fcommon" in unit.flags and not symbol.is_thread_local and dice.chance(0.6):
        return Binding.COMMON
    return Binding.WEAK if dice.favours("weak", 0.25) else Binding.STRONG


def choose_visibility(dice: Dice, unit: Unit, symbol: Symbol) -> str:
    """All definitions in one image agree, so that it does not matter which of them the link sees."""
    neighbours = symbol.definitions_in(unit.image)
    if neighbours:
        return neighbours[0].visibility
    return dice.weighted({"default": 7, "hidden": 2, "protected": 1})


def place(dice: Dice, program: Program, symbol: Symbol, homes: list[Unit]) -> None:
    """Gives a symbol its definitions, in some of these files."""
    home = dice.weighted({unit: 1 if unit.lto else 2 for unit in homes})
    if home.is_rust:
        define(symbol, home)
    elif dice.chance(0.15):
        define(symbol, home, Binding.STATIC)
    else:
        define(symbol, home, choose_binding(dice, home, symbol), choose_visibility(dice, home, symbol))
        for unit in homes:
            if dice.favours("rival" if unit.image == home.image else "interposer", 0.15):
                add_rival(dice, program, symbol, unit)


def add_rival(dice: Dice, program: Program, symbol: Symbol, unit: Unit) -> None:
    """Defines the symbol once more, unless that would leave the winner in doubt."""
    if unit.is_rust or symbol.definition_in(unit):
        return
    binding = choose_binding(dice, unit, symbol)
    equals = [rival.unit for rival in symbol.definitions_in(unit.image) if rival.binding == binding]
    # Of equals the first wins, and the order in which members are loaded is not fixed.
    if equals and binding != Binding.COMMON and any(rival.in_archive for rival in [unit, *equals]):
        return
    definers = [unit, *(rival.unit for rival in symbol.definitions)]
    is_interposed = len({definer.image for definer in definers}) > 1
    if is_interposed and any("-fno-semantic-interposition" in definer.flags for definer in definers):
        return
    flags = program.link_flags[unit.image]
    if equals and binding == Binding.STRONG and "-zmuldefs" not in flags:
        if dice.chance(0.4):
            return
        flags.append("-zmuldefs")
    define(symbol, unit, binding, choose_visibility(dice, unit, symbol))


def add_variable(dice: Dice, program: Program) -> None:
    variable = Variable(f"v{len(program.variables)}", length=dice.choice([1, 4]))
    variable.is_written = dice.chance(0.8)
    variable.is_thread_local = dice.chance(0.1)
    place(dice, program, variable, [unit for unit in program.units if can_define(unit, variable)])
    for definition in variable.definitions:
        if definition.binding != Binding.COMMON:
            definition.body = [str(dice.randrange(4)) for _ in range(variable.length)]
    program.variables.append(variable)
    target, *rivals = variable.definitions
    if not rivals and target.binding in (Binding.STATIC, Binding.STRONG) and dice.chance(0.6):
        add_variable_alias(dice, program, variable)


def add_variable_alias(dice: Dice, program: Program, target: Variable) -> None:
    """Two declarations are taken for two objects, so nothing that is optimized without the alias sees both names."""
    home = target.definitions[0].unit
    if target.is_thread_local:
        return
    alias = Variable(f"{target.name}_alias", length=target.length, is_written=target.is_written)
    binding = dice.choice([Binding.STRONG, Binding.WEAK])
    define(alias, home, binding, choose_visibility(dice, home, alias)).alias_of = target
    for unit in program.units:
        if unit is not home:
            is_optimized_with_alias = home.lto and unit.image == home.image
            unseen = dice.choice([alias, target]) if is_optimized_with_alias else alias
            unseen.barred.add(unit)
    alias.has_other_name = True
    target.has_other_name = True
    program.variables.append(alias)


def choose_function(dice: Dice, program: Program) -> Function:
    """Returns a function with definitions, which have no bodies yet."""
    while True:
        function = Function(f"f{len(program.functions)}")
        function.result = dice.favourite({Type.WORD: 12, Type.VOID: 4, Type.REAL: 2, Type.POINTER: 2, Type.BYTE: 1})
        kinds: dict[Type, float] = {Type.WORD: 4, Type.POINTER: 5, Type.REAL: 1, Type.BYTE: 1, Type.CALLBACK: 1}
        function.parameters += tuple(dice.weighted(kinds) for _ in range(dice.choice([0, 0, 1, 1, 2])))
        if "throw_value" in program.providers and dice.favours("throw", 0.2):
            function.unwinds |= Unwind.THROW
        if dice.favours("pthread_exit", 0.15):
            function.unwinds |= Unwind.THREAD_EXIT
        function.is_guarded = function.result in (Type.REAL, Type.POINTER) or dice.chance(0.5)
        homes = [unit for unit in program.units if can_define(unit, function)]
        if homes:
            break
    place(dice, program, function, homes)
    for definition in function.definitions:
        if definition.unit.is_rust:
            definition.attributes = dice.choice([[], ["inline(never)"], ["cold"]])
        else:
            definition.attributes = dice.choice([[]] * 6 + [["noinline"]] * 4 + [["cold"], ["used"]])
    return function


def similar(function: Function, name: str) -> Function:
    """Returns a function that can stand in for this one."""
    return Function(
        name,
        result=function.result,
        parameters=function.parameters,
        unwinds=function.unwinds,
        is_guarded=function.is_guarded,
        cost=function.cost,
    )
