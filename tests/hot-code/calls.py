"""Shapes of code that invite the optimizer to change who is called.

A shape defines some functions, and returns statements that use them. Each also has variants that the optimizer must
leave alone, or on which its guess is wrong.
"""

from program import Program


def signature(program: Program) -> str:
    """Indirect calls are matched with their targets by type, so not all may have the same."""
    first, second = program.dice.choices(["u8", "u16", "u32", "u64"], k=2)
    return f"({first} a, {second} b)"


def hierarchy(program: Program) -> list[str]:
    dice = program.dice
    base = program.name("Base")
    method = f"u32 run{signature(program)}"
    program.classes.append(f"struct {base} {{ u32 state = 1; virtual ~{base}() {{}} virtual {method} = 0; }};")
    files = [program.file(is_cxx=True) for _ in range(dice.randint(1, 3))]
    if dice.chance(0.35):
        files.append(program.native)
    parents = [base]
    makers = []
    for file in files:
        name = program.name("Class")
        # With another base before it, the method is reached through a thunk.
        other = f"Other{name}, " if dice.chance(0.2) else ""
        program.classes.append(f"struct Other{name} {{ virtual void other{name}() {{}} }};")
        program.classes.append(f"struct {name} : {other}{dice.choice(parents)} {{ {method} override; }};")
        body = f"u32 x = a + state, y = b; {program.body(file, 0.2)} {dice.choice(['', 'state += x;'])} return x;"
        file.lines.append(f"u32 {name}::{method[4:]} {{\n  {body}\n}}")
        program.define(file, f"void *make{name}(void)", f"return static_cast<{base} *>(new {name});")
        parents.append(name)
        makers.append(f"({base} *)make{name}()")
    program.classes.append(f"extern {base} *all{base}[8];")
    program.main.lines.append(f"{base} *all{base}[8] = {{{', '.join((makers + dice.choices(makers, k=8))[:8])}}};")
    fresh = f"{base} *it = {dice.choice(makers)}; x += it->run(x, y); delete it;"
    return [f"x += all{base}[{index} & 7]->run(x, y);" for index in ["y", "x >> 5"]] + [fresh]


def table(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("table")
    parameters = signature(program)
    entries = [program.name("entry") for _ in range(dice.choice([1, 2, 2, 4]))]
    for entry in entries:
        file = program.file(may_be_native=True)
        program.define(file, f"u32 {entry}{parameters}", f"u32 x = a, y = b; {program.body(file, 0.2)} return x;")
    program.declarations.append(f"struct Row{name} {{ u32 key; u32 (*run){parameters}; }};")
    rows = ", ".join(f"{{{program.constant()}, {dice.choice(entries)}}}" for _ in range(4))
    program.variable(program.file(may_be_native=True), f"struct Row{name} {name}[4]", f"{{{rows}}}")
    call = f"struct Row{name} *row = &{name}[y & 3]; x += row->run(x, row->key);"
    return [call, f"if ({program.condition()}) {name}[x >> 30].run = {dice.choice(entries)}; {call}"]


def callback(program: Program) -> list[str]:
    dice = program.dice
    callbacks = [program.function("callback") for _ in range(dice.randint(2, 3))]
    use = "x += f(x, y + i);"
    for _ in range(dice.randint(1, 3)):
        name = program.name("apply")
        other = dice.choice(callbacks)
        again = f"if (n > 1) x += {name}({dice.choice(['f', 'f', other])}, x, y, n - 1);"
        extra = dice.choice(["", again, f"if (f == {other}) x++;", f"if ({program.condition()}) f = {other};"])
        body = f"{extra} for (u32 i = 0; i < n; i++) {{ {use} {program.arithmetic()} }} return x;"
        program.define(program.file(), f"u32 {name}(Callback f, u32 x, u32 y, u32 n)", body, 0.6)
        program.cost *= 3
        use = f"x += {name}(f, x, y, 1 + (x & 1));"
    return [f"x += {name}({it}, x, y, y & 3);" for it in callbacks]


def constant_argument(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("mode")
    file = program.file()
    kind = dice.choice(["u32", "int", "u8", "long"])
    values = dice.sample([1, 2, 3, 7, 10, 64, 200, -3, -128], 3)
    cases = " ".join(f"case ({kind}){value}: {program.body(file, 0.2)} break;" for value in values[:2])
    choice = f"switch (k) {{ {cases} default: {program.arithmetic(6)} }}"
    work = dice.choice([choice, f"x += ({kind})x {dice.choice('/%')} k; {program.arithmetic()}"])
    body = f"for (u32 i = 0; i <= (y & 3); i++) {{ {work} }} return x;"
    program.define(file, f"u32 {name}(u32 x, u32 y, {kind} k)", body, 0.7)
    program.cost *= 4
    return [f"x += {name}(x, y, ({kind}){value});" for value in [*values, "(y % 9 + 1)"]]


def early_exit(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("guarded")
    file = program.file()
    program.variable(file, f"u32 seen{name}", "0")
    effects = ["", "", "", f"seen{name} += x;", f"x ^= seen{name};", "x += slots[y & 3];"]
    exits = [f"{dice.choice(effects)} if ({program.condition()}) {{ {dice.choice(effects)} return x + y; }}"]
    exits += [f"if (seen{name} % 3 == 1) return seen{name}++;"] * dice.randrange(2)
    frame = "u32 slots[4] = {x, y, 1, 2};" if "slots" in exits[0] else ""
    rest = f"for (u32 i = 0; i <= (y & 1); i++) {{ {program.arithmetic(dice.choice([50, 90]))} }} {program.body(file)}"
    body = f"{frame} {' '.join(exits)}\n  {rest} seen{name}++; return x;"
    program.define(file, f"u32 {name}(u32 x, u32 y)", body, 0)
    return [f"x += {name}(x, y);", f"x ^= {name}(y, x); x += seen{name};"]


def recursion(program: Program) -> list[str]:
    dice = program.dice
    names = [program.name("descend") for _ in range(dice.choice([1, 1, 2]))]
    for name in names:
        file = program.file()
        first, second = dice.choices(names, k=2)
        again = dice.choice(["", f"x += {second}(y, x, n / 2);", f"if (x & 4) return {second}(x, y, n - 1);"])
        body = f"if (!n) return x ^ y; x += {first}(x + 1, y, n - 1); {program.body(file, 0.3)} {again} return x;"
        program.define(file, f"u32 {name}(u32 x, u32 y, u32 n)", body, 0.05)
    program.cost *= 8
    return [f"x += {names[0]}(x, y, {depth});" for depth in ["y & 3", "3"]]


def family(program: Program) -> list[str]:
    dice = program.dice
    names = [program.name("member") for _ in range(dice.randint(3, 5))]
    callees = [program.function("helper", 0.2) for _ in range(2)]
    variables = [program.name("total") for _ in range(2)]
    file = program.file()
    for variable in variables:
        program.variable(file, f"u32 {variable}", program.constant())
    call = program.protected(file, "x += CALLEE(x, y);", 0.5)
    parts = ["x ^= NUMBER;", "x += x / NUMBER;", call, "VARIABLE += x; x ^= VARIABLE >> 3;", program.body(file)]
    template = " ".join(part + program.arithmetic(4) for part in dice.sample(parts, dice.randint(3, 5)))
    for index, name in enumerate(names):
        # One member may call another.
        body = template.replace("CALLEE", dice.choice(callees + names[: min(index, 1)]))
        body = body.replace("NUMBER", program.constant()).replace("VARIABLE", dice.choice(variables))
        program.define(file, f"u32 {name}(u32 x, u32 y)", f"{body} return x;", 0)
    program.cost *= 2
    by_address = f"Callback f = y & 1 ? {names[0]} : {names[1]}; x += f(x, y); x += f == {names[0]};"
    return [f"x += {name}(x, y); x ^= {dice.choice(names)}(y, x);" for name in names] + [by_address]


def exception(program: Program) -> list[str]:
    name = program.name("check")
    file = program.file(is_cxx=True, may_be_native=True)
    program.classes.append(f"struct Guard{name} {{ u32 value; ~Guard{name}() {{ trace = trace * 3 + value; }} }};")
    body = f"if ((x ^ y) % {program.dice.choice([13, 61, 251])} == 5) throw Failure{{x}}; return x >> 3;"
    program.define(file, f"u32 {name}(u32 x, u32 y)", body)
    other = program.file(is_cxx=True)
    body = f"Guard{name} guard{{y}}; {program.body(other, 0.7)} return x + {name}(x, y);"
    program.define(other, f"u32 clean{name}(u32 x, u32 y)", body)
    return [f"x += {name}(x, y);", f"x += clean{name}(x, y);"]
