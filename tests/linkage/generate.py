"""Makes a program from a seed: files, variables, functions from the leaves up, and the code that runs them all."""

from calls import call, leave
from dice import Dice
from library import add_library_functions
from model import Binding, Definition, Function, Image, Program, Promise, Type, Unit
from scope import Account, Scope
from statements import block, protected_call, unwind
from symbols import add_rival, add_variable, can_define, choose_function, choose_visibility, define, similar
from units import choose_units

# In statements run by one call.
FUNCTION_LIMIT = 2000
ENTRY_LIMIT = 50000


def generate(dice: Dice) -> Program:
    program = choose_units(dice)
    add_library_functions(dice, program)
    for _ in range(dice.randint(3, 6)):
        add_variable(dice, program)
    for _ in range(dice.randint(7, 11)):
        add_function(dice, program)
    add_main(dice, program)
    for unit in program.units:
        dice.shuffle(unit.definitions)
        if unit.lto and not unit.is_rust and dice.chance(0.35):
            dice.choice(unit.definitions).is_padded = True
    return program


def edit(dice: Dice, program: Program) -> Unit:
    """Gives a function in bitcode another body, and returns its file."""
    definitions = [definition for function in program.functions for definition in function.definitions]
    editable = [d for d in definitions if d.unit.lto and d.body and not any("__asm__" in line for line in d.body)]
    definition = dice.choice(editable)
    write_body(dice, program, definition)
    return definition.unit


def new_scope(dice: Dice, program: Program, unit: Unit, function: Function, limit: int) -> Scope:
    end = program.functions.index(function) if function in program.functions else len(program.functions)
    callees = [callee for callee in program.functions[:end] if program.may_use(unit, callee)]
    return Scope(dice, program, unit, callees, Account(limit), function.unwinds)


def write_body(dice: Dice, program: Program, definition: Definition, must_call: Function | None = None) -> None:
    function = definition.symbol
    assert isinstance(function, Function)
    scope = new_scope(dice, program, definition.unit, function, FUNCTION_LIMIT)
    parameters = {f"a{number}": kind for number, kind in enumerate(function.parameters)}
    scope.words += tuple(name for name, kind in parameters.items() if kind == Type.WORD)
    scope.pointers = tuple(name for name, kind in parameters.items() if kind == Type.POINTER)
    scope.callbacks = tuple(name for name, kind in parameters.items() if kind == Type.CALLBACK)
    lines = [scope.syntax.local("h", dice.choice(["a0", "a0", "a0 * 3", "7"]))]
    if function.is_guarded:
        tame = {Type.VOID: "", Type.POINTER: "&spare"}.get(function.result, "h + 2")
        lines.append(f"if (a0 == 0) {{ return {tame}; }}")
        if function.unwinds:
            lines.append(f"if (a0 == 1) {leave(scope, function.unwinds)}")
    # A trivial body is the same as others, and its compiler infers much that is not true of its rivals.
    may_lose = any(rival.unit.number < definition.unit.number for rival in function.definitions)
    if not dice.chance(0.6 if may_lose else 0.2):
        lines += [scope.stir(name) for name, kind in parameters.items() if kind == Type.BYTE]
        lines += [scope.stir_real(name) for name, kind in parameters.items() if kind == Type.REAL]
        lines += block(scope, dice.randint(1, 3))
        lines += unwind(scope)
    if must_call:
        lines += call(scope, must_call)
    definition.body = [*lines, return_statement(scope, function.result)]
    function.cost = max(function.cost, scope.account.spent)


def return_statement(scope: Scope, result: Type) -> str:
    if result == Type.VOID:
        return "return;"
    if result == Type.REAL:
        return f"return {scope.real()};"
    if result == Type.POINTER:
        return f"return {scope.condition()} ? 0 : &{scope.writable_cell()};"
    return "return h;"


def add_function(dice: Dice, program: Program) -> None:
    function = choose_function(dice, program)
    for definition in function.definitions:
        write_body(dice, program, definition)
    program.functions.append(function)
    definition = dice.choice(function.definitions)
    if not definition.unit.is_rust and dice.chance(0.45):
        variation = dice.favourite({add_wrapper: 3, add_alias: 2, add_twin: 1.5, add_label: 0.4, use_assembly: 0.7})
        variation(dice, program, function, definition)


def add_wrapper(dice: Dice, program: Program, function: Function, definition: Definition) -> None:
    image = definition.unit.image
    if any(d.unit.image != image or d.binding == Binding.STATIC for d in function.definitions):
        return
    # Linkers differ on whether the defining file's and the other image's references are wrapped.
    outsiders = [unit for unit in program.units if unit.image != image or function.definition_in(unit)]
    homes = [unit for unit in program.units if unit not in outsiders and can_define(unit, function)]
    if not homes:
        return
    home = dice.choice(homes)
    function.barred.update(outsiders)
    for wrapped in function.definitions:
        wrapped.visibility = "default"
    real = similar(function, f"__real_{function.name}")
    home.promises[real] = Promise.NONE
    wrapper = similar(function, f"__wrap_{function.name}")
    # The wrapper must not call itself under the wrapped name.
    program.functions.remove(function)
    write_body(dice, program, define(wrapper, home), must_call=real if dice.chance(0.7) else None)
    program.functions.append(function)
    function.cost = wrapper.cost
    program.link_flags[image].append(f"--wrap={function.name}")


def add_alias(dice: Dice, program: Program, function: Function, target: Definition) -> None:
    # A compiler may call a strong target in place of its alias, which is wrong if the target loses.
    if target.binding == Binding.STRONG and len(function.definitions) > 1:
        return
    alias = similar(function, f"{function.name}_alias")
    binding = dice.choice([Binding.STRONG, Binding.WEAK])
    define(alias, target.unit, binding, choose_visibility(dice, target.unit, alias)).alias_of = function
    if binding == Binding.WEAK:
        add_rival(dice, program, alias, dice.choice([unit for unit in program.units if can_define(unit, alias)]))
    for rival in alias.definitions[1:]:
        write_body(dice, program, rival)
    alias.has_other_name = True
    function.has_other_name = True
    program.functions.append(alias)


def add_twin(dice: Dice, program: Program, function: Function, original: Definition) -> None:
    twin = similar(function, f"{function.name}_twin")
    binding = dice.choice([Binding.STATIC, Binding.STRONG, Binding.WEAK])
    definition = define(twin, original.unit, binding)
    definition.attributes = original.attributes
    definition.body = original.body
    program.functions.append(twin)


def add_label(dice: Dice, program: Program, function: Function, definition: Definition) -> None:
    """Has inline assembly define a label, where the file's own compiler neither copies nor drops it."""
    if definition.binding == Binding.STATIC:
        return
    if "noinline" not in definition.attributes:
        function.barred.add(definition.unit)
    label = f"label_{function.name}"
    definition.body.insert(0, f'__asm__ volatile("{label}: nop");')
    declaration = f'extern const unsigned char {label}[] __attribute__((visibility("hidden")));'
    definition.unit.support[label] = declaration


def use_assembly(dice: Dice, program: Program, function: Function, definition: Definition) -> None:
    """Defines the function in module-level assembly instead."""
    if function.result == Type.WORD and not function.unwinds and definition.binding != Binding.STATIC:
        definition.in_assembly = True
        definition.body = []


def add_entry(dice: Dice, program: Program, unit: Unit, callees: list[Function]) -> Function:
    """Each file has a function that `main` calls, so every archive member is loaded."""
    entry = Function(f"enter{unit.number}")
    scope = new_scope(dice, program, unit, entry, ENTRY_LIMIT)
    lines = [scope.syntax.local("h", "a0")]
    for callee in callees:
        lines += protected_call(scope, callee)
    lines += block(scope, 2)
    lines += [scope.stir(scope.cell(variable)) for variable in scope.variables() if dice.chance(0.7)]
    lines.append(scope.stir("spare"))
    define(entry, unit).body = [*lines, "return h;"]
    return entry


def add_main(dice: Dice, program: Program) -> None:
    roots: dict[Unit, list[Function]] = {unit: [] for unit in program.units}
    for function in program.functions:
        users = [unit for unit in program.units if program.may_use(unit, function)]
        for user in dice.sample(users, min(len(users), dice.choice([0, 1, 1, 2, 2, 3]))):
            roots[user].append(function)
    entries = [add_entry(dice, program, unit, callees) for unit, callees in roots.items()]
    program.functions += entries
    units = program.units_in(Image.EXECUTABLE)
    home = dice.choice([unit for unit in units if not unit.is_rust and not unit.in_archive])
    lines = ["int main(int count, char **words) {", "for (u64 round = count; round < 9; round++) {"]
    for entry in entries:
        home.promises[entry] = Promise.NONE
        lines.append(f'printf("{entry.name} %lx\\n", {entry.name}(round * 0x9e3779b9));')
    home.support["main"] = "\n".join([*lines, "}", "return 0;", "}"])
