"""The kinds of statement, which nest at random. Each returns its lines, or none if it does not fit the scope."""

from collections.abc import Callable
from dataclasses import replace

from calls import call, is_callable, leave, promise_for
from model import Function, Language, Unwind
from scope import CALLBACK_COST, Account, Scope

# In statements.
THREAD_COST = 200


def block(scope: Scope, count: int) -> list[str]:
    kinds = dict(STATEMENTS)
    if not scope.unit.is_rust:
        kinds.update(C_STATEMENTS)
    if scope.unit.language == Language.CXX:
        kinds.update(CXX_STATEMENTS)
    lines = []
    while count:
        statement = scope.dice.favourite(kinds)(scope)
        if statement:
            scope.spend(1)
            lines += statement
            count -= 1
    return lines


def nested(scope: Scope) -> list[str]:
    return block(scope.inner(), scope.dice.randint(1, 2))


def arithmetic(scope: Scope) -> list[str]:
    return [scope.stir(scope.word())]


def any_call(scope: Scope) -> list[str]:
    callees = [callee for callee in scope.callees if is_callable(scope, callee)]
    return call(scope, scope.dice.recent(callees)) if callees else []


def load(scope: Scope) -> list[str]:
    variables = scope.variables()
    return [scope.stir(scope.cell(scope.dice.choice(variables)))] if variables else []


def store(scope: Scope) -> list[str]:
    value = scope.constant() if scope.dice.chance(0.2) else scope.word()
    return [f"{scope.writable_cell()} {scope.dice.choice(['=', '+=', '^='])} {value};"]


def store_and_reload(scope: Scope) -> list[str]:
    """Shows whether the optimizer knows what lies between: a call's effects, or a store to the same word."""
    cell = scope.writable_cell()
    between = any_call(scope) if scope.dice.chance(0.5) else store(scope)
    return [f"{cell} = {scope.word()};", *between, scope.stir(cell)]


def through_both_names(scope: Scope) -> list[str]:
    variables = scope.variables()
    aliases = [alias for alias in variables if alias.is_written and alias.definitions[0].alias_of in variables]
    if not aliases:
        return []
    alias = scope.dice.choice(aliases)
    target = alias.definitions[0].alias_of
    assert target
    index = "[1]" if alias.length > 1 else ""
    first, second = scope.dice.sample([alias.name + index, target.name + index], 2)
    return [f"{first} = {scope.word()};", f"{second} = h + 1;", scope.stir(first)]


def through_pointer(scope: Scope) -> list[str]:
    if not scope.pointers:
        return []
    pointer = scope.dice.choice(scope.pointers)
    access = scope.dice.choice([scope.stir(f"*{pointer}"), f"*{pointer} += {scope.word()};"])
    return [f"if ({pointer} != {scope.syntax.null}) {{ {access} }} else {{ h += 9; }}"]


def branch(scope: Scope) -> list[str]:
    if scope.depth >= 2:
        return []
    lines = [f"if ({scope.condition()}) {{", *nested(scope)]
    if scope.dice.chance(0.3):
        lines += ["} else {", *nested(scope)]
    return [*lines, "}"]


def loop(scope: Scope) -> list[str]:
    if scope.depth >= 2:
        return []
    counter = scope.fresh("i")
    trips = scope.dice.randint(2, 5)
    start = scope.syntax.local(counter, scope.dice.choice([str(trips), f"{trips} + {scope.syntax.opaque_zero}"]))
    body = nested(replace(scope, repeats=scope.repeats * trips, words=(*scope.words, counter)))
    return [start, f"while ({counter} != 0) {{", *body, f"{counter} -= 1;", "}"]


def call_back(scope: Scope) -> list[str]:
    if not scope.callbacks:
        return []
    scope.spend(CALLBACK_COST)
    return [f"h += {scope.dice.choice(scope.callbacks)}({scope.word()});"]


def compare_addresses(scope: Scope) -> list[str]:
    # rustc merges functions regardless of their addresses. A canonical PLT entry parts an alias from its target.
    functions = [f for f in scope.callees if not f.definitions[0].unit.is_rust]
    functions = [f for f in functions if scope.program.is_pie or not f.has_other_name]
    if len(functions) < 2:
        return []
    position = scope.dice.randrange(len(functions) - 1)
    left, right = functions[position : position + 2]
    promise_for(scope, left)
    promise_for(scope, right)
    # A compiler takes two declarations for two functions.
    qualifier = "volatile" if left.has_other_name or scope.dice.chance(0.5) else ""
    name = scope.fresh("address")
    return [f"void *{qualifier} {name} = (void *){left.name};", scope.stir(f"({name} == (void *){right.name})")]


def call_undefined_weak(scope: Scope) -> list[str]:
    scope.unit.support["missing"] = "u64 missing(u64) __attribute__((weak));"
    return ["if (missing) h = missing(h);"]


def read_label(scope: Scope) -> list[str]:
    labels = [name for name in scope.unit.support if name.startswith("label_")]
    return [scope.stir(f"{scope.dice.choice(labels)}[0]")] if labels else []


def parse_real(scope: Scope) -> list[str]:
    text = scope.dice.choice(["12", "7"] if scope.unit.has_fast_math else ["nan", "inf"])
    name = scope.fresh("real")
    return [f'double {name} = strtod({scope.condition()} ? "{text}" : "3", 0);', scope.stir_real(name)]


def mathematics(scope: Scope) -> list[str]:
    """Each function gives well over a half from 2 up, and a domain error from -2 down."""
    function = scope.dice.choice(["sqrt", "log", "log1p", "log1p", "acosh", "acosh"])
    operand = f"(double)(2 + ({scope.word()} & 7))"
    if scope.unit.has_fast_math or "-fno-math-errno" in scope.unit.flags:
        return [scope.stir(f"({function}({operand}) > 0.5)")]
    operand = f"{scope.condition()} ? -{operand} : {operand}"
    # A call whose result is not needed may be dropped together with its error.
    result = scope.fresh("real")
    errno = "*__errno_location()"
    return [f"{errno} = 0;", f"volatile double {result} = {function}({operand});", scope.stir(errno)]


def strings(scope: Scope) -> list[str]:
    left = scope.fresh("left")
    right = scope.fresh("right")
    size = scope.dice.choice(["2", "4", "8", "1 + (h & 7)"])
    lines = [f"u64 {left}[2] = {{{scope.word()}, 0}}, {right} = {scope.word()};"]
    operands = f"({left}, &{right}, {size})"
    uses = [f"(memcmp{operands} < 0)", f"(bcmp{operands} != 0)", f"strlen((char *){left})"]
    uses += [f"*(u64 *)memcpy{operands}", f"*(u64 *)memset({left}, 3, {size})"]
    if "compare_bytes" in scope.program.providers:
        uses += [f"(compare_bytes{operands} < 0)"] * 5
    return [*lines, scope.stir(scope.dice.choice(uses))]


def heap(scope: Scope) -> list[str]:
    """Only the blocks' contents are seen, since an optimizer may leave allocations out."""
    if scope.unit is scope.program.providers.get("malloc") or scope.depth >= 2:
        return []
    allocation = scope.dice.choice(["malloc(8)", "calloc(2, 8)", "allocate(24)", *["allocate(mix(0, size))"] * 2])
    blocks = scope.fresh("blocks")
    each = "for (u64 i = 0; i < count; i++)"
    scope.spend(10)
    return [
        f"{{ u64 *{scope.dice.choice(['', 'volatile '])}{blocks}[3], count = 3 + zero, size = 8 + zero;",
        f"{each} {{ {blocks}[i] = (u64 *){allocation}; *{blocks}[i] = h + i; }}",
        *block(replace(scope.inner(), pointers=(f"{blocks}[1]",)), scope.dice.randint(0, 1)),
        f"{each} {{ {scope.stir(f'*{blocks}[i]')} free({blocks}[i]); }} }}",
    ]


def unwind(scope: Scope) -> list[str]:
    return [f"if ({scope.condition()}) {leave(scope, scope.unwinds)}"] if scope.unwinds else []


def with_cleanup(scope: Scope, body: Callable[[Scope], list[str]]) -> list[str]:
    if not scope.unit.has_exceptions:
        return body(scope)
    name = scope.fresh("guard")
    fields = f"{{&{scope.writable_cell()}, {scope.word()} + 1}}"
    if scope.unit.language == Language.CXX:
        return [f"{{ Guard {name}{{{fields}}};", *body(scope), "}"]
    return [f"{{ struct Cleanup {name} __attribute__((cleanup(clean_up))) = {fields};", *body(scope), "}"]


def cleanup(scope: Scope) -> list[str]:
    return with_cleanup(scope, nested) if scope.unwinds and scope.depth < 2 else []


def catch(scope: Scope, body: Callable[[Scope], list[str]]) -> list[str]:
    if scope.unit.language != Language.CXX or not scope.unit.has_exceptions:
        return body(scope)
    lines = with_cleanup(replace(scope, unwinds=scope.unwinds | Unwind.THROW), body)
    return ["try {", *lines, f"}} catch (Error &error) {{ {scope.stir('error.value')} }}"]


def any_catch(scope: Scope) -> list[str]:
    return catch(scope, nested) if scope.depth < 2 else []


def thread(scope: Scope, body: Callable[[Scope], list[str]]) -> list[str]:
    """The thread is joined at once, so nothing runs at the same time."""
    account = Account(limit=(scope.account.limit - scope.account.spent) // scope.repeats)
    inner = Scope(scope.dice, scope.program, scope.unit, scope.callees, account, Unwind.THREAD_EXIT, depth=1)
    name = scope.fresh("thread")
    lines = [f"static void *{name}(void *start) {{", "u64 h = (u64)start;", *with_cleanup(inner, body)]
    scope.unit.support[name] = "\n".join([*lines, "return (void *)h;", "}"])
    scope.spend(THREAD_COST + account.spent)
    start = f"pthread_create(&id, 0, {name}, (void *)h);"
    return [f"{{ u64 id; void *result; {start} pthread_join(id, &result); {scope.stir('(u64)result')} }}"]


def any_thread(scope: Scope) -> list[str]:
    return thread(scope, nested) if scope.depth == 0 and scope.can_afford(THREAD_COST) else []


def protected_call(scope: Scope, callee: Function) -> list[str]:
    """Calls the function under whatever lets it unwind."""

    def plain(inner: Scope) -> list[str]:
        return call(inner, callee)

    def caught(inner: Scope) -> list[str]:
        return catch(inner, plain) if Unwind.THROW in callee.unwinds else plain(inner)

    if Unwind.THREAD_EXIT in callee.unwinds and not scope.unit.is_rust:
        return thread(scope, caught)
    return caught(scope)


def template_counter(scope: Scope) -> list[str]:
    return [f"h += tally<{scope.dice.randint(1, 2)}>({scope.word()});"]


def virtual_call(scope: Scope) -> list[str]:
    derived = f"Derived<{scope.dice.choice([3, 5])}>"
    return [f"{{ Base base; {derived} derived; h += ({scope.condition()} ? &base : &derived)->get(h); }}"]


Weights = dict[Callable[[Scope], list[str]], float]
STATEMENTS: Weights = {
    arithmetic: 1,
    any_call: 10,
    load: 3,
    store: 3,
    store_and_reload: 3,
    through_pointer: 4,
    branch: 2,
    loop: 2,
}
C_STATEMENTS: Weights = {
    through_both_names: 2,
    call_back: 4,
    compare_addresses: 0.7,
    call_undefined_weak: 0.2,
    read_label: 1.5,
    parse_real: 1.5,
    mathematics: 1.5,
    strings: 1,
    heap: 1,
    unwind: 3,
    cleanup: 3,
    any_thread: 0.3,
}
CXX_STATEMENTS: Weights = {any_catch: 1.5, template_counter: 1, virtual_call: 0.5}
