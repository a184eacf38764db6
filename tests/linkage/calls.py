"""Writes calls, and chooses what the calling file promises about each callee."""

from model import Function, Promise, Type, Unwind
from scope import CALLBACK_COST, Scope

# These hold only for a guarded function, called with 0.
NEED_GUARD = (Promise.CONST, Promise.PURE, Promise.NOTHROW, Promise.RETURNS_NONNULL)


def promise_for(scope: Scope, callee: Function) -> Promise:
    """Declares the callee in this file, if this is its first use."""
    unit = scope.unit
    if callee not in unit.promises:
        choices = [Promise.NONE] * 3
        if Type.POINTER in callee.parameters:
            choices += [Promise.NONNULL] * (8 if unit.is_rust else 3)
        if not unit.is_rust:
            choices.append(Promise.WEAK)
        if callee.is_guarded and not unit.is_rust:
            choices += [Promise.NOTHROW] if callee.result == Type.VOID else [Promise.CONST, Promise.PURE]
            if callee.result == Type.POINTER:
                choices += [Promise.RETURNS_NONNULL] * 3
            if callee.unwinds:
                choices += [Promise.NOTHROW, Promise.NORETURN]
        unit.promises[callee] = Promise.NONE if callee.definition_in(unit) else scope.dice.choice(choices)
    return unit.promises[callee]


def is_callable(scope: Scope, callee: Function) -> bool:
    if not scope.can_afford(callee.cost):
        return False
    if callee.unwinds in scope.unwinds:
        return True
    return callee.is_guarded and scope.unit.promises.get(callee) != Promise.NORETURN


def is_unconstrained(scope: Scope, callee: Function) -> bool:
    return callee.unwinds in scope.unwinds and promise_for(scope, callee) in (Promise.NONE, Promise.WEAK)


def first_argument(scope: Scope, callee: Function, promise: Promise) -> str:
    if promise == Promise.NORETURN:
        return "1"
    must_be_finite = callee.result == Type.REAL and scope.unit.has_fast_math
    if promise in NEED_GUARD or must_be_finite or callee.unwinds not in scope.unwinds:
        return scope.dice.choice(["0", scope.syntax.opaque_zero])
    return argument(scope, Type.WORD, promise, [])


def argument(scope: Scope, kind: Type, promise: Promise, locals_: list[str]) -> str:
    dice = scope.dice
    if kind == Type.REAL:
        return scope.real()
    if kind == Type.CALLBACK:
        plain = [f for f in scope.callees if (f.result, f.parameters) == (Type.WORD, (Type.WORD,)) and not f.unwinds]
        names = [f.name for f in plain if f.cost <= CALLBACK_COST and is_unconstrained(scope, f)]
        return dice.choice([*names, *scope.callbacks, "identity"])
    if kind != Type.POINTER:
        return scope.constant() if dice.chance(0.3) else scope.word()
    # A Rust reference is the only way to its target while the call lasts.
    is_reference = scope.unit.is_rust and promise == Promise.NONNULL
    if is_reference or dice.chance(0.5):
        locals_.append(scope.fresh("local"))
        address = f"&mut {locals_[-1]}" if is_reference else scope.syntax.address(locals_[-1])
    else:
        address = scope.syntax.address(scope.writable_cell())
    if promise == Promise.NONNULL:
        return address
    choices = [address, scope.syntax.null, *scope.pointers]
    if not scope.unit.is_rust:
        choices += [f"({scope.condition()} ? {address} : 0)"] * 2
    return dice.choice(choices)


def designator(scope: Scope, callee: Function, lines: list[str]) -> str:
    """Returns the callee's name or, sometimes, an expression that may choose another function of its type."""
    if scope.unit.is_rust or scope.dice.chance(0.8) or not is_unconstrained(scope, callee):
        return callee.name
    shape = (callee.result, callee.parameters)
    peers = [f for f in scope.callees if (f.result, f.parameters) == shape and f.cost <= callee.cost]
    other = scope.dice.choice([callee, *(f for f in peers if is_unconstrained(scope, f))])
    table = scope.fresh("table")
    qualifier = scope.dice.choice(["const", "const", "", "volatile"])
    lines.append(f"static __typeof__({callee.name}) *{qualifier} {table}[] = {{{callee.name}, {other.name}}};")
    return f"{table}[{scope.dice.choice(['0', '1', 'h & 1'])}]"


def use_result(scope: Scope, result: Type, expression: str) -> list[str]:
    if result == Type.VOID or scope.dice.chance(0.1):
        return [f"{expression};"]
    name = scope.fresh("result")
    if result == Type.REAL:
        return [f"double {name} = {expression};", scope.stir_real(name)]
    if result == Type.POINTER:
        return [f"u64 *{name} = {expression};", f"if ({name}) h += ++*{name}; else h ^= 5;"]
    return [scope.syntax.local(name, expression), scope.stir(name)]


def call(scope: Scope, callee: Function) -> list[str]:
    promise = promise_for(scope, callee)
    if not is_callable(scope, callee):
        return []
    scope.spend(callee.cost)
    locals_: list[str] = []
    arguments = [first_argument(scope, callee, promise)]
    arguments += [argument(scope, kind, promise, locals_) for kind in callee.parameters[1:]]
    lines = [scope.syntax.local(name, scope.word()) for name in locals_]
    target = designator(scope, callee, lines)
    lines += use_result(scope, callee.result, f"{target}({', '.join(arguments)})")
    lines += [scope.stir(name) for name in locals_]
    if promise == Promise.NORETURN:
        return [f"if ({scope.condition()}) {{", *lines, "}"]
    if promise == Promise.WEAK:
        return [f"if ({callee.name}) {{", *lines, "}"]
    return lines


def leave(scope: Scope, unwinds: Unwind) -> str:
    """Returns a statement that unwinds in one of these ways."""
    if scope.dice.choice(list(unwinds)) == Unwind.THREAD_EXIT:
        return "pthread_exit((void *)h);"
    return "throw_value(h);"
