"""Statements that branch and call. One random graph of blocks stands for ifs, switches and all kinds of loop."""

from dataclasses import dataclass, field

from ir_arithmetic import below, comparison, logic, overflow
from ir_builder import POINTER, VOID, Builder, Callee, Value
from ir_types import I1, I8, I32, I64, Type, aggregate, literal, number

WEIGHTS = ["", "", "", ", !prof !0", ", !prof !1"]
METADATA = ['!0 = !{!"branch_weights", i32 2000, i32 1}', '!1 = !{!"branch_weights", i32 1, i32 2000}']
EXCEPTION = aggregate(POINTER, I32)


@dataclass
class Node:
    """A block of a graph. Its first target is a later node, and the others may be earlier ones."""

    label: str
    targets: list[int] = field(default_factory=list)
    # For each edge that enters it, the block it leaves and the values of the phis.
    inputs: list[tuple[str, list[Value]]] = field(default_factory=list)
    phis: list[Value] = field(default_factory=list)
    phi_line: int = 0
    values: list[Value] = field(default_factory=list)


def plan_graph(b: Builder) -> list[Node]:
    nodes = [Node(b.fresh("block")) for _ in range(b.random.choice((3, 3, 4, 4, 5, 6, 8)))]
    last = len(nodes) - 1
    for index, node in enumerate(nodes[:last]):
        node.targets.append(b.random.randint(index + 1, last))
        for _ in range(b.random.choice((0, 0, 1, 1, 1, 3))):
            is_backward = index > 0 and b.chance(0.35)
            node.targets.append(b.random.randint(1, index) if is_backward else b.random.randint(index + 1, last))
    for index in range(1, last + 1):
        if not any(index in node.targets for node in nodes[:index]):
            nodes[b.random.randrange(index)].targets.append(index)
    return nodes


def nearest_dominator(nodes: list[Node], index: int) -> Node:
    def is_reached_without(avoided: int) -> bool:
        seen, pending = {avoided}, [0]
        while pending:
            if (current := pending.pop()) not in seen:
                seen.add(current)
                pending += nodes[current].targets
        return index in seen

    return nodes[next(it for it in reversed(range(index)) if not is_reached_without(it))]


def graph(b: Builder) -> None:
    """Phis carry the checksum, a few variables, and fuel, without which no edge leads backward."""
    if b.depth > 1:
        return
    b.depth += 1
    nodes = plan_graph(b)
    has_loops = any(target <= index for index, node in enumerate(nodes) for target in node.targets)
    types = b.random.choices([*b.program.types, I1, I32], k=b.random.randint(1, 4))
    variables = [b.operand(ty) for ty in types]
    fuel = [b.number(I32, b.random.randint(2, 7))] * has_loops
    for index, node in enumerate(nodes):
        if index:
            b.start(node.label)
            b.values = list(nearest_dominator(nodes, index).values)
            node.phis = [Value(ty, b.fresh("%phi")) for ty in [I64, *types, *[I32] * has_loops]]
            node.phi_line = len(b.lines)
            b.lines += [""] * len(node.phis)
            b.checksum, variables, fuel = node.phis[0], node.phis[1 : len(types) + 1], node.phis[len(types) + 1 :]
            b.values += variables
        if node.targets:
            fill_node(b, nodes, index, variables, fuel)
    for node in nodes[1:]:
        for position, phi in enumerate(node.phis):
            inputs = ", ".join(f"[ {values[position].name}, %{block} ]" for block, values in node.inputs)
            b.lines[node.phi_line + position] = f"{phi.name} = phi {phi.ty} {inputs}"
    b.depth -= 1


def fill_node(b: Builder, nodes: list[Node], index: int, variables: list[Value], fuel: list[Value]) -> None:
    node = nodes[index]
    first = len(b.values)
    # A block that only tests its phis invites jump threading.
    is_bare = b.chance(0.4)
    if not is_bare:
        b.statements(b.random.randint(1, 3))
    has_fuel = None
    if min(node.targets) <= index:
        fuel = [b.binary("add", fuel[0], -1)]
        has_fuel = b.compare("sgt", fuel[0], 0)
    tested = b.random.choice(variables) if is_bare else None
    if not (tested and tested.ty.bits and not tested.ty.lanes and not tested.ty.is_float):
        tested = None
    terminator, edges = choose_exit(b, [nodes[it].label for it in node.targets], tested, has_fuel)
    passed = {}
    for target in dict.fromkeys(node.targets):
        passed[target] = [it if b.chance(0.4) else b.operand(it.ty, 0.5) for it in variables]
    b.observe_unused(first)
    if not is_bare and b.chance(0.5):
        b.observe(b.random.choice(variables))
    b.do(terminator)
    for target, values in passed.items():
        nodes[target].inputs += [(b.block, [b.checksum, *values, *fuel])] * edges.count(nodes[target].label)
    node.values = b.values


def choose_exit(b: Builder, labels: list[str], tested: Value | None, has_fuel: Value | None) -> tuple[str, list[str]]:
    """The terminator, and the label of each edge. Without fuel it takes the first label."""
    if len(labels) == 1:
        return f"br label %{labels[0]}", labels
    if len(labels) == 2 and b.chance(0.85):
        if tested:
            flag = tested if tested.ty is I1 else b.compare(b.random.choice(("eq", "ne", "slt", "ugt")), tested, 0)
        else:
            b.random.choice((comparison, comparison, logic, overflow))(b)
            flag = b.condition()
        if has_fuel:
            flag = has_fuel if b.chance(0.4) else b.binary("and", flag, has_fuel)
        return f"br {flag}, label %{labels[1]}, label %{labels[0]}{b.random.choice(WEIGHTS)}", labels
    if not b.has_labels and b.chance(0.1):
        b.has_labels = True
        addresses = [Value(POINTER, f"blockaddress(@{b.name}, %{label})") for label in labels]
        address = addresses[0]
        for other in addresses[1:]:
            address = b.select(b.condition(), other, address)
        if has_fuel:
            address = b.select(has_fuel, address, addresses[0])
        return f"indirectbr {address}, [{', '.join(f'label %{label}' for label in labels)}]", labels
    ty = tested.ty if tested and tested.ty.bits > 4 else switch_type(b)
    value, cases = switch_cases(b, ty, len(labels), tested if tested and tested.ty is ty else None)
    if has_fuel:
        value = b.select(has_fuel, value, b.number(ty, cases.pop()))
    edges = labels[1:] + b.random.choices(labels, k=len(cases) - len(labels) + 1)
    b.random.shuffle(edges)
    return switch_text(value, labels[0], dict(zip(cases, edges, strict=True))), [labels[0], *edges]


def switch_type(b: Builder) -> Type:
    ty = b.some_type(is_float=False, is_vector=False)
    return ty if ty.bits > 4 else I8


def switch_cases(b: Builder, ty: Type, least: int, value: Value | None) -> tuple[Value, list[int]]:
    """A value, and numbers that it often has: dense or sparse, and across the ends of the type or not."""
    count = least + b.random.choice((0, 1, 3, 6, 12))
    span = min(1 << ty.bits, b.random.choice((count, count + 3, 2 * count, 64)))
    base = 0 if value or b.chance(0.3) else number(b.random, ty.bits) - b.random.choice((0, span // 2))
    step = 1 if value or ty.bits < 16 else b.random.choice((1, 1, 1, 1, 2, 8, 1000))
    cases = [(base + step * it) % (1 << ty.bits) for it in b.random.sample(range(span), count)]
    if ty.bits > 8 and b.chance(0.3):
        cases = list(dict.fromkeys(cases + [number(b.random, ty.bits) for _ in range(3)]))
    if not value:
        value = below(b, ty, 2 * span)
        value = b.binary("mul", value, step) if step > 1 else value
        value = b.binary("add", value, base) if base else value
        value = b.select(b.condition(), value, b.variable(ty)) if b.chance(0.3) else value
    return value, cases


def switch_text(value: Value, default: str, cases: dict[int, str]) -> str:
    listed = " ".join(f"{value.ty} {literal(value.ty, case)}, label %{label}" for case, label in cases.items())
    return f"switch {value}, label %{default} [ {listed} ]"


def table(b: Builder) -> None:
    """A switch that only chooses constants."""
    value, numbers = switch_cases(b, switch_type(b), 3, None)
    arms = [b.fresh("arm") for _ in range(b.random.randint(2, len(numbers)))]
    join = b.fresh("join")
    cases = dict(zip(numbers, b.random.choices(arms, k=len(numbers)), strict=True))
    types = [b.some_type() for _ in range(b.random.randint(1, 2))]
    has_default = b.chance(0.75)
    if not has_default:
        is_listed = b.compare("eq", value, numbers[0])
        for case in numbers[1:4]:
            is_listed = b.binary("or", is_listed, b.compare("eq", value, case))
        value = b.select(is_listed, value, b.number(value.ty, numbers[-1]))
    defaults = [b.operand(ty, 0.7) for ty in types]
    default = b.fresh("default")
    b.do(switch_text(value, default, cases))
    b.start(default)
    b.do(f"br label %{join}" if has_default else "unreachable")
    for arm in arms:
        b.start(arm)
        b.do(f"br label %{join}")
    b.start(join)
    addresses = [f"[ getelementptr (i8, ptr @own, i64 {b.random.randrange(99)}), %{arm} ]" for arm in arms]
    addresses += [f"[ @own, %{default} ]"] * has_default
    address = b.add(POINTER, f"phi ptr {', '.join(addresses)}") if b.chance(0.2) else None
    for ty, otherwise in zip(types, defaults, strict=True):
        inputs = [f"[ {b.constant(ty).name}, %{arm} ]" for arm in arms]
        inputs += [f"[ {otherwise.name}, %{default} ]"] * has_default
        b.keep(b.add(ty, f"phi {ty} {', '.join(inputs)}"))
    if address:
        b.keep(b.add(I8, f"load i8, {address}"))


def optional(b: Builder) -> None:
    """A value that one path leaves undefined, beside a flag that says which path it was."""
    ty = b.some_type(is_float=False)
    flag, source, otherwise = b.condition(), b.variable(ty), b.operand(ty)
    before, present, join = b.block, b.fresh("present"), b.fresh("join")
    b.do(f"br {flag}, label %{present}, label %{join}")
    b.start(present)
    made = b.binary("add", source, b.constant(ty)) if b.chance(0.7) else b.constant(ty)
    b.do(f"br label %{join}")
    b.start(join)
    absent = Value(ty, b.random.choice(("undef", "poison")))
    is_present, value = merge(b, [(before, [b.number(I1, 0), absent]), (present, [b.number(I1, 1), made])])
    if b.chance(0.5):
        value = b.add(ty, f"freeze {value}")
        b.keep(b.binary("xor", b.binary("xor", value, source), value))
    b.keep(b.select(is_present, value, otherwise))


def call_text(b: Builder, callee: Callee) -> str:
    arguments = ", ".join(str(b.operand(ty, 0.2)) for ty in callee.parameters)
    return f"{callee.convention} {callee.result} @{callee.name}({arguments})"


def call(b: Builder) -> None:
    """Calls the runtime, which changes all the registers that it may, or an earlier function."""
    if b.program.callees and b.depth < 2 and b.chance(0.5):
        callee = b.random.choice(b.program.callees)
        b.keep(b.add(callee.result, f"call {call_text(b, callee)}"))
    elif b.chance(0.2):
        pointer = b.select(b.condition(), Value(POINTER, "@scramble"), Value(POINTER, "@negate"))
        b.keep(b.add(I64, f"call i64 {pointer.name}({b.variable(I64)})"))
    else:
        b.keep(b.add(I64, f"call i64 @scramble({b.variable(I64)}){' cold' * b.chance(0.3)}"))


def leave(b: Builder, first: int) -> None:
    """Adds the unused values from this position on to the program's checksum, and returns."""
    tails = [it for it in b.program.callees if it.result is b.result]
    tail_call = call_text(b, b.random.choice(tails)) if tails and b.chance(0.4) else None
    result = None if tail_call else b.operand(b.result, 0.1)
    b.observe_unused(first)
    total = b.binary("mul", b.add(I64, "load i64, ptr @checksum"), 31)
    b.do(f"store {b.binary('add', total, b.checksum)}, ptr @checksum")
    b.do(f"ret {result or b.add(b.result, f'tail call {tail_call}')}")


def early_exit(b: Builder) -> None:
    """A return that is seldom taken, or a failure that never is."""
    early, rest = b.fresh("early"), b.fresh("rest")
    fails = b.chance(0.3)
    low = b.binary("and", b.variable(I64), 7)
    flag = b.compare("eq", b.binary("mul", low, low) if fails else low, 6)
    b.do(f"br {flag}, label %{early}, label %{rest}")
    values, checksum = list(b.values), b.checksum
    b.start(early)
    if fails:
        b.intrinsic(VOID, "trap")
        b.do("unreachable")
    else:
        leave(b, len(values))
    b.start(rest)
    b.values, b.checksum = values, checksum


def pressure(b: Builder) -> None:
    """More values than registers, alive across other statements."""
    if b.depth:
        return
    ty = b.some_type()
    held = [b.variable(ty)]
    for _ in range(b.random.choice((6, 10, 16, 32 if b.chance(0.2) else 14))):
        held.append(b.binary("fadd" if ty.is_float else b.random.choice(("add", "xor")), held[-1], b.operand(ty)))
    b.random.choice((call, graph))(b)
    b.statements(1)
    b.random.shuffle(held)
    total = held.pop()
    for value in held:
        total = b.binary("fsub" if ty.is_float else b.random.choice(("sub", "xor")), total, value)
    b.keep(total)


def attempt(b: Builder) -> None:
    """Invokes that share a landing pad. The runtime throws an odd argument, as a `long` or an `int`."""
    if b.depth > 1:
        return
    b.depth += 1
    pad, join = b.fresh("pad"), b.fresh("join")
    types = [b.random.choice(b.program.types) for _ in range(b.random.randint(1, 3))]
    thrown, common = [], None
    for _ in range(b.random.randint(1, 3)):
        first = len(b.values)
        b.statements(b.random.randint(0, 1))
        carried = [b.operand(ty) for ty in types]
        argument = b.variable(I64)
        b.observe_unused(first)
        common = common or list(b.values)
        thrown.append((b.block, [b.checksum, *carried]))
        after = b.fresh("returned")
        callee = b.random.choice(("throw_odd", "throw_through_cleanup"))
        result = b.add(I64, f"invoke i64 @{callee}({argument}) to label %{after} unwind label %{pad}")
        b.start(after)
        b.keep(result)
    carried = [b.operand(ty) for ty in types]
    b.observe_unused(len(common))
    ends = [(b.block, [b.checksum, *carried])]
    b.do(f"br label %{join}")

    b.start(pad)
    b.values = list(common)
    b.checksum, *carried = merge(b, thrown)
    clauses = b.random.choice(("", "catch ptr @_ZTIl ", "catch ptr @_ZTIi catch ptr @_ZTIl "))
    exception = b.add(EXCEPTION, f"landingpad {EXCEPTION} {clauses}catch ptr null")
    if clauses:
        wanted = b.intrinsic(I32, "eh.typeid.for.p0", Value(POINTER, "@_ZTIl"))
        b.observe(b.compare("eq", b.add(I32, f"extractvalue {exception}, 1"), wanted))
    b.add(POINTER, f"call ptr @__cxa_begin_catch({b.add(POINTER, f'extractvalue {exception}, 0')})")
    b.do("call void @__cxa_end_catch()")
    b.statements(b.random.randint(0, 1))
    b.observe_unused(len(common))
    ends.append((b.block, [b.checksum, *carried]))
    b.do(f"br label %{join}")

    b.start(join)
    b.checksum, *carried = merge(b, ends)
    b.values = common + carried
    b.depth -= 1


def merge(b: Builder, inputs: list[tuple[str, list[Value]]]) -> list[Value]:
    phis = []
    for position, value in enumerate(inputs[0][1]):
        listed = ", ".join(f"[ {values[position].name}, %{block} ]" for block, values in inputs)
        phis.append(b.add(value.ty, f"phi {value.ty} {listed}"))
    return phis
