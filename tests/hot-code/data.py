"""Shapes of code, as in calls.py, that invite the optimizer to change where values live and what it knows of them."""

from program import Program


def heap_block(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("block")
    file = program.file()
    length = dice.choice([2, 4, 16, 64, 80])
    allocate, release = f"(u32 *)malloc({4 * length})", "free"
    if file.is_cxx and dice.chance(0.6):
        allocate, release = f"new u32[{length}]", "delete[]"
    fill = f"for (u32 i = 0; i < {length}; i++) p[i] = x + i * y;"
    program.define(program.file(may_be_native=True), f"void fill{name}(u32 *p, u32 x, u32 y)", fill, 0.6)
    # A block that is kept is read and freed in the next round, when a stack slot would be gone or reused.
    program.variable(file, f"u32 *kept{name}", "0")
    keep = f"u32 *old = kept{name}; kept{name} = p; if (!old) return 0; u32 x = old[1]; {release}(old); return x;"
    program.define(program.file(is_cxx=file.is_cxx), f"u32 keep{name}(u32 *p)", keep, 0.5)
    endings = {
        f"{release}(p);": 5.0,
        f"if ({program.condition()}) x += keep{name}(p); else {release}(p);": 1,
        f"if ({program.condition()}) {{ if (last) x += last[1]; {release}(last); last = p; }} else {release}(p);": 1,
    }
    use = f"fill{name}(p, x, y); {program.body(file)} x += p[x % {length}];"
    loop = f"for (u32 n = y & 3; n < 4; n++) {{ u32 *p = {allocate}; {use} {dice.weighted(endings)} }}"
    program.define(file, f"u32 {name}(u32 x, u32 y)", f"u32 *last = 0; {loop} {release}(last); return x;")
    program.cost = 4 * (program.cost + length // 4)
    return [f"x += {name}(x, y);"]


def by_reference(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("read")
    file = program.file()
    record = f"struct Record{name}"
    first, second = dice.choices(["u8", "u16", "u32", "u64"], k=2)
    program.declarations.append(f"{record} {{ {first} a; u32 b; {second} c; u32 *link; }};")
    reads = " ".join(
        f"x = x * 3 + {it};" for it in dice.sample(["p->a", "p->b", "p->c", "*p->link"], dice.randint(1, 3))
    )
    # `out` may point into the record, and the record may be missing.
    before = dice.choice(["", "", "", "*out += y;", "if (y % 4 == 1) return x;"])
    body = f"{before} {reads} {program.body(file)} {dice.choice(['', '*out ^= x;'])} return x;"
    program.define(file, f"u32 {name}(const {record} *p, u32 *out, u32 x, u32 y)", body, 0.8)
    pointer = "y % 4 == 1 ? 0 : &it" if "return" in before else "&it"
    setup = f"u32 other = y; {record} it = {{({first})x, x ^ y, ({second})y, &other}};"
    calls = [f"{name}(&it, &other, x, y)", f"{name}({pointer}, &it.b, x, y)"]
    return [f"{setup} x += {call}; x += it.b + other;" for call in calls]


def global_beside_pointer(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("global")
    home = program.file()
    program.variable(home, f"{dice.choice(['', '', '', '__thread '])}u32 {name}[4]", "{1, 2, 3, 4}")
    is_per_thread = "__thread" in home.lines[-1]
    element = f"{name}[{dice.choice(['1', '1', 'i & 3'])}]"
    file = program.file()
    work = [f"p[i & 3] += {element};", f"{element} += p[y & 3] ^ x;", f"x += {element};", program.body(file, 0.2)]
    dice.shuffle(work)
    body = f"for (u32 i = 0; i < 3 + (y & 7); i++) {{ {' '.join(work)} }} return x;"
    program.define(file, f"u32 mix{name}(u32 *p, u32 x, u32 y)", body, 0.7)
    program.cost *= 10
    statements = [f"u32 local[4] = {{x, y}}; x += mix{name}(local, x, y); x += local[1];"]
    match dice.choice(["hidden", "hidden", "hidden", "passed", "returned", "stored"]):
        case "passed":
            statements.append(f"x += mix{name}({name}, x, y);")
        case "returned":
            program.define(program.file(may_be_native=True), f"u64 find{name}(void)", f"return (u64){name};", 0.7)
            statements.append(f"x += mix{name}((u32 *)find{name}(), x, y);")
        case "stored" if not is_per_thread:
            program.variable(program.file(may_be_native=True), f"u32 *to{name}[2]", f"{{{name}, {name} + 1}}")
            statements.append(f"x += mix{name}(to{name}[y & 1] - (y & 1), x, y);")
    return statements


def range_check(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("limit")
    kind = dice.choice(["u32", "int", "long", "u8", "signed char"])
    bound = dice.choice([7, 127, 255, 0x7FFFFFFF, 0xFFFFFFFF])
    values = [f"x & {bound}u", "(u8)x", f"y & 1 ? 3 : {bound}u", f"y & 2 ? x & 7 : {dice.choice([-1, 8, bound + 1])}"]

    def comparison(value: str) -> str:
        limit = dice.choice([-1, 0, 3, 8, bound - 1, bound, bound + 1])
        operator = dice.choice(["<", "<=", ">", ">=", "==", "!="])
        return f"if ({value} {operator} ({kind}){limit}) {{ {program.arithmetic()} }}"

    program.define(program.file(), f"{kind} get{name}(u32 x, u32 y)", f"return ({kind})({dice.choice(values)});", 0.8)
    checks = " ".join(comparison("v") for _ in range(3))
    program.define(program.file(), f"u32 {name}({kind} v, u32 x, u32 y)", f"{checks} return x + v;", 0.8)
    return [
        f"{kind} v = get{name}(x, y); {comparison('v')} x += {name}(v, x, y);",
        f"x += {name}(({kind})({dice.choice(values)}), x, y);",
    ]


def null_check(program: Program) -> list[str]:
    dice = program.dice
    name = program.name("cell")
    program.variable(program.file(), f"u32 {name}[2]", "{5, 6}")
    other = dice.choice(["0", "p", "p", "&trace"])
    program.define(program.file(), f"u32 *find{name}(u32 *p, u32 y)", f"return y & 2 ? {name} + 1 : {other};", 0.8)
    file = program.file()
    body = f"if (!p) return x + 1; {program.body(file)} *p += y; return x + *p;"
    program.define(file, f"u32 use{name}(u32 *p, u32 x, u32 y)", body, 0.8)
    found = f"u32 *p = find{name}({dice.choice(['&local', '&local', 'x & 8 ? &local : 0'])}, y);"
    return [f"u32 local = x; {found} x += p ? *p : 9; x += use{name}(p, x, y);", f"x += use{name}({name}, x, y);"]
