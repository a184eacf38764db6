"""Statements that use memory: stack slots and their lifetimes, partial accesses, copies and atomics."""

from ir_arithmetic import OPERATORS, below
from ir_builder import POINTER, VOID, Area, Builder, Value
from ir_types import F32, F64, I1, I8, I32, I64, WORDS, Type, aggregate, integer

NOISE_SIZE = 320
SIZES = [1, 2, 4, 8, 8, 12, 16, 16, 24, 32, 40, 64, 100, 160, 300]
ORDERINGS = ["monotonic", "acquire", "release", "acq_rel", "seq_cst"]
UPDATES = ["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"]


def bytes_area(b: Builder, size: int, is_written: bool = False) -> Area:
    """There always is one, as the runtime's memory is at hand."""
    areas = [it for it in b.areas if not it.ty and it.size >= size and not (is_written and it.is_constant)]
    return areas[-1] if b.chance(0.4) else b.random.choice(areas)


def offset_by(b: Builder, address: Value, offset: int) -> Value:
    return b.add(POINTER, f"getelementptr i8, {address}, i64 {offset}") if offset else address


def place(b: Builder, area: Area, size: int, align: int = 1) -> tuple[Value, int]:
    """An address with that many bytes after it, and its alignment."""
    room = area.size - size
    address = Value(POINTER, area.address)
    step = max(align, b.random.choice((1, 4, 8, size & -size or 1)))
    stride = step * b.random.choice((1, 1, 1, 2, 3, 5))
    if not area.is_private and room >= 2 * stride and b.chance(0.4):
        count = b.random.randint(2, min(100, room // stride))
        index = below(b, b.random.choice((I8, I32, I64, I64)), count)
        bias = b.random.choice((0, 0, 1, -3, -100 if index.ty is I8 else -100000))
        if bias:
            index, address = b.binary("add", index, bias), offset_by(b, address, -bias * stride)
        address = b.add(POINTER, f"getelementptr [{stride} x i8], {address}, {index}")
        room -= count * stride
    address = offset_by(b, address, b.random.randint(0, room // step) * step)
    if not area.is_private and b.chance(0.1):
        other = Value(POINTER, bytes_area(b, size, is_written=True).address)
        address = b.select(b.condition(), address, other)
    return address, min(step, 16)


def byte_type(b: Builder) -> Type:
    """A type that any bytes are a value of."""
    ty = b.some_type()
    return ty if ty.size % 8 == 0 else integer(8 * b.random.randint(1, 16))


def access(b: Builder) -> None:
    ty = byte_type(b)
    kind = b.random.choice(("load", "load", "store", "store", "update"))
    area = bytes_area(b, ty.size // 8, kind != "load")
    address, align = place(b, area, ty.size // 8)
    volatile = "volatile " * (not area.is_private and b.chance(0.1))
    if kind == "store":
        value = b.without_nan(b.operand(ty))
    else:
        value = b.add(ty, f"load {volatile}{ty}, {address}, align {align}")
        if kind == "load":
            b.keep(value)
            return
        # What comes between may write the same bytes.
        if b.chance(0.3):
            access(b)
        op = "fadd" if ty.is_float else b.random.choice(OPERATORS)
        value = b.without_nan(b.binary(op, *b.random.sample((value, b.operand(ty)), 2)))
        if b.chance(0.3):
            b.keep(value)
    b.do(f"store {volatile}{value}, {address}, align {align}")


def typed_access(b: Builder) -> None:
    areas = [it for it in b.areas if it.ty]
    if not areas:
        return
    area = b.random.choice(areas)
    ty, address = area.ty, area.address
    while ty.members and b.chance(0.5):
        index = b.random.randrange(len(ty.members))
        address = b.add(POINTER, f"getelementptr inbounds {ty}, ptr {address}, i32 0, i32 {index}").name
        ty = ty.members[index]
    volatile = "volatile " * (not area.is_private)
    if b.chance(0.5):
        b.keep(b.add(ty, f"load {volatile}{ty}, ptr {address}, align 1"))
    else:
        b.do(f"store {volatile}{b.operand(ty)}, ptr {address}, align 1")


def block_operation(b: Builder) -> None:
    target = bytes_area(b, 1, is_written=True)
    size = b.random.choice((target.size, b.random.randint(1, target.size), b.random.randint(0, min(33, target.size))))
    to, _ = place(b, target, size)
    length = below(b, I64, size) if size and not target.is_private and b.chance(0.2) else b.number(I64, size)
    if b.chance(0.3):
        b.intrinsic(VOID, "memset.p0.i64", to, b.operand(I8, 0.7), length, b.number(I1, 0))
        return
    source = bytes_area(b, size)
    are_apart = source.is_constant or source is not target and target.is_private
    name = "memcpy" if are_apart else "memmove"
    start = Value(POINTER, source.address) if are_apart else place(b, source, size)[0]
    b.intrinsic(VOID, f"{name}.p0.p0.i64", to, start, length, b.number(I1, 0))


def atomic(b: Builder) -> None:
    ty = b.random.choice(WORDS)
    size = ty.bits // 8
    address, _ = place(b, bytes_area(b, size, is_written=True), size, size)
    ordering = b.random.choice(ORDERINGS)
    reading = b.random.choice(("monotonic", "acquire", "seq_cst"))
    match b.random.randrange(7):
        case 0:
            b.keep(b.add(ty, f"load atomic {ty}, {address} {reading}, align {size}"))
        case 1:
            b.do(f"store atomic {b.operand(ty)}, {address} {reading.replace('acquire', 'release')}, align {size}")
        case 2:
            expected = b.add(ty, f"load {ty}, {address}") if b.chance(0.5) else b.operand(ty)
            pair = b.add(aggregate(ty, I1), f"cmpxchg {address}, {expected}, {b.operand(ty)} {ordering} {reading}")
            for index in b.random.choice(((0, 1), (0,), (1,))):
                b.keep(b.add(pair.ty.members[index], f"extractvalue {pair}, {index}"))
        case 3 if size >= 4:
            ty = F32 if size == 4 else F64
            b.do(f"store {b.number(ty, 1.5)}, {address}")
            op = b.random.choice(("fadd", "fsub", "xchg"))
            b.keep(b.add(ty, f"atomicrmw {op} {address}, {b.without_nan(b.variable(ty))} {ordering}"))
        case 3:
            b.do(f"fence {b.random.choice(ORDERINGS[1:])}")
        case _:
            old = b.add(ty, f"atomicrmw {b.random.choice(UPDATES)} {address}, {b.operand(ty)} {ordering}")
            if b.chance(0.6):
                b.keep(old)


def pointer_use(b: Builder) -> None:
    """What else can be done with an address."""
    area = b.random.choice([it for it in b.areas if not it.ty and not it.is_private])
    address, _ = place(b, area, 1)
    start = Value(POINTER, area.address)
    match b.random.randrange(5):
        case 0:
            hints = [b.number(I32, b.random.randrange(2)), b.number(I32, b.random.randrange(4)), b.number(I32, 1)]
            b.intrinsic(VOID, "prefetch.p0", address, *hints)
        case 1:
            b.keep(b.add(I8, f"load i8, {b.intrinsic(POINTER, 'ptrmask.p0.i64', address, b.number(I64, -8))}"))
        case 2:
            end = b.add(POINTER, f"getelementptr i8, {start}, {below(b, I64, area.size)}")
            b.keep(b.binary("sub", b.cast("ptrtoint", end, I64), b.cast("ptrtoint", start, I64)))
        case 3:
            launder = b.intrinsic(POINTER, "launder.invariant.group.p0", address)
            is_present = b.compare("ne", launder, Value(POINTER, "null"))
            b.intrinsic(VOID, "assume", is_present)
            b.keep(b.add(I8, f"load i8, {launder}"))
        case _:
            size = b.number(I64, b.random.randint(1, min(33, area.size)))
            other = Value(POINTER, b.random.choice(("@noise", "@memory", "@own")))
            b.keep(b.compare("eq", b.add(I32, f"call i32 @bcmp({start}, {other}, {size})"), 0))


def add_slot(b: Builder, has_lifetime: bool) -> Area:
    area = Area(b.fresh("%slot"), b.random.choice(SIZES), is_private=b.chance(0.6))
    if b.chance(0.3):
        area.ty = b.random.choice(b.program.types)
    elif not area.is_private and b.chance(0.05):
        area.size = 5000
    align = b.random.choice((16,) * 9 + (64,))
    b.allocas.append(f"{area.address} = alloca {area.ty or f'[{area.size} x i8]'}, align {align}")
    if has_lifetime:
        b.intrinsic(VOID, "lifetime.start.p0", Value(POINTER, area.address))
    initialize(b, area)
    return area


def initialize(b: Builder, area: Area) -> None:
    address, size = Value(POINTER, area.address), b.number(I64, area.size)
    if area.ty:
        b.do(f"store {b.operand(area.ty)}, {address}")
    elif area.size <= 16 and b.chance(0.5):
        b.do(f"store {b.operand(integer(8 * area.size))}, {address}")
    elif area.size <= NOISE_SIZE and b.chance(0.6):
        b.intrinsic(VOID, "memcpy.p0.p0.i64", address, Value(POINTER, "@noise"), size, b.number(I1, 0))
    else:
        b.intrinsic(VOID, "memset.p0.i64", address, b.operand(I8, 0.7), size, b.number(I1, 0))
    b.areas.append(area)


def observe_area(b: Builder, area: Area) -> None:
    if area.ty or area.is_private and area.size <= 16:
        ty = area.ty or integer(8 * area.size)
        b.observe(b.add(ty, f"load {ty}, ptr {area.address}"))
    elif not area.is_private:
        b.observe(b.add(I64, f"call i64 @digest(ptr {area.address}, i64 {area.size})"))
    elif b.chance(0.5):
        size = b.number(I64, area.size)
        ends = Value(POINTER, "@memory"), Value(POINTER, area.address)
        b.intrinsic(VOID, "memcpy.p0.p0.i64", *ends, size, b.number(I1, 0))


def scope(b: Builder) -> None:
    """Memory that lives for a few statements, and so may share its place."""
    if b.depth > 2:
        return
    is_dynamic = b.chance(0.2)
    if is_dynamic:
        stack = b.intrinsic(POINTER, "stacksave.p0")
        area = Area(b.fresh("%dynamic"), b.random.choice(SIZES))
        count = b.binary("add", below(b, I32, b.random.choice((64, 8192))), area.size)
        b.do(f"{area.address} = alloca i8, {count}, align {b.random.choice((16, 16, 64))}")
        initialize(b, area)
    else:
        area = add_slot(b, has_lifetime=True)
    b.depth += 1
    for _ in range(2):
        (typed_access if area.ty else access)(b)
        b.statements(1)
    b.depth -= 1
    observe_area(b, area)
    b.areas.remove(area)
    if is_dynamic:
        b.intrinsic(VOID, "stackrestore.p0", stack)
    else:
        b.intrinsic(VOID, "lifetime.end.p0", Value(POINTER, area.address))


def walk(b: Builder) -> None:
    """A loop that advances a pointer."""
    ty = b.random.choice(WORDS)
    stride = ty.bits // 8 * b.random.randint(1, 2)
    area = b.random.choice([it for it in b.areas if not (it.ty or it.is_private or it.is_constant) and it.size > 90])
    start = Value(POINTER, area.address)
    end = offset_by(b, start, stride * b.random.randint(1, 5))
    total, other = b.operand(ty), b.operand(ty)
    before, loop, after = b.block, b.fresh("walk"), b.fresh("walked")
    b.do(f"br label %{loop}")
    b.start(loop)
    pointer = b.add(POINTER, f"phi ptr [ {start.name}, %{before} ], [ %{loop}.next, %{loop} ]")
    total = b.add(ty, f"phi {ty} [ {total.name}, %{before} ], [ %{loop}.total, %{loop} ]")
    b.do(f"%{loop}.next = getelementptr i8, {pointer}, i64 {stride}")
    read = b.add(ty, f"load {ty}, ptr {b.random.choice((pointer.name, f'%{loop}.next'))}")
    b.do(f"%{loop}.total = {b.random.choice(OPERATORS)} {total}, {read.name}")
    b.do(f"store {b.binary(b.random.choice(OPERATORS), b.random.choice((read, total)), other)}, {pointer}")
    goes_on = b.compare(b.random.choice(("ne", "ult")), Value(POINTER, f"%{loop}.next"), end)
    b.do(f"br {goes_on}, label %{loop}, label %{after}")
    b.start(after)
    b.keep(b.random.choice((total, Value(ty, f"%{loop}.total"))))


MEMORY = [walk, pointer_use] + [access] * 5 + [typed_access, typed_access, block_operation, block_operation, scope]
