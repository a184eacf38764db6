"""Statements that compute, on scalars and vectors alike. Each guards its operands, so that no poison is ever seen."""

from ir_builder import Builder, Value
from ir_types import (
    F32,
    F64,
    I1,
    I8,
    I16,
    I32,
    I64,
    VECTORS,
    Type,
    aggregate,
    integer,
    lanes_literal,
    number,
)

INT_PREDICATES = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
FLOAT_PREDICATES = [kind + test for kind in "ou" for test in ("eq", "ne", "gt", "ge", "lt", "le")]
FLOAT_PREDICATES += ["ord", "uno", "true", "false"]
OPERATORS = ["add", "add", "sub", "mul", "and", "or", "xor"]
SHIFTS = ["shl", "lshr", "ashr"]
ROUNDINGS = ["floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven"]
LIBRARY = ["acos", "asin", "atan", "cos", "cosh", "exp", "exp2", "exp10", "log", "log10", "log2", "sin", "sinh"]
LIBRARY += ["tan", "tanh"]


def related_type(b: Builder, ty: Type, is_float: bool) -> Type:
    """One with as many lanes. It is the same type if there is none of the kind."""
    if not ty.lanes:
        return b.random.choice([it for it in [*b.program.types, I32, F32, F64] if fits(it, 0, is_float)])
    choices = [it for it in VECTORS if fits(it, ty.lanes, is_float)]
    return b.random.choice(choices) if choices else ty


def fits(ty: Type, lanes: int, is_float: bool) -> bool:
    return ty.bits > 0 and ty.lanes == lanes and ty.is_float == is_float


def below(b: Builder, ty: Type, limit: int) -> Value:
    """A variable that is less than the limit."""
    value = b.variable(ty)
    return value if limit >> ty.bits else b.binary("and", value, (1 << (limit.bit_length() - 1)) - 1)


def shift_amount(b: Builder, ty: Type) -> Value:
    if b.chance(0.4):
        return b.binary("urem", b.variable(ty), ty.bits) if b.chance(0.3) else below(b, ty, ty.bits)
    if ty.lanes and b.chance(0.3):
        return Value(ty, lanes_literal(ty, [b.random.randrange(ty.bits) for _ in range(ty.lanes)]))
    return b.disguise(b.number(ty, b.random.choice((number(b.random, 8), b.random.randrange(ty.bits), -1)) % ty.bits))


def operator(b: Builder) -> None:
    ty = b.some_type(is_float=False)
    b.keep(b.binary(b.random.choice(OPERATORS), b.operand(ty, 0.1), b.operand(ty, 0.4)))


def shift(b: Builder) -> None:
    ty = b.some_type(is_float=False)
    b.keep(b.binary(b.random.choice(SHIFTS), b.operand(ty, 0.15), shift_amount(b, ty)))


def chain(b: Builder) -> None:
    """Steps with constants, which folding combines."""
    value = b.variable(b.some_type(is_float=False))
    for _ in range(b.random.randint(2, 4)):
        ty = value.ty
        draw = b.random.random()
        if draw < 0.35:
            value = b.binary(b.random.choice(SHIFTS), value, shift_amount(b, ty))
        elif draw < 0.6:
            value = b.resize(value, related_type(b, ty, False))
        else:
            value = b.binary(b.random.choice(OPERATORS), value, b.operand(ty, 1))
    b.keep(b.compare(b.random.choice(INT_PREDICATES), value, b.constant(value.ty)) if b.chance(0.4) else value)


def division(b: Builder) -> None:
    ty = b.some_type(is_float=False)
    op = b.random.choice(("udiv", "urem", "sdiv", "srem"))
    if ty.bits == 1:
        return
    if b.chance(0.6):
        divisor = number(b.random, ty.bits)
        is_unsafe = divisor == 0 or op[0] == "s" and divisor == (1 << ty.bits) - 1
        b.keep(b.binary(op, b.variable(ty), 1 if is_unsafe else divisor))
        return
    left, right = b.operand(ty, 0.1), b.variable(ty)
    is_safe = b.compare("ugt", b.binary("add", right, 1), 1)
    right = b.select(is_safe, right, b.number(ty, 1))
    b.keep(b.binary(op, left, right))
    if b.chance(0.3):
        b.keep(b.binary(op[0] + "rem", left, right))


def promise(b: Builder) -> None:
    """An instruction with a flag that holds."""
    ty = b.some_type(is_float=False)
    if ty.bits < 8:
        return
    half = 1 << (ty.bits // 2 - 1)
    small = below(b, ty, half)
    factor = b.random.randrange(1, min(half, b.random.choice((10, 1000, half))))
    match b.random.randrange(6):
        case 0:
            b.keep(b.binary(b.random.choice(("add", "mul")) + " nuw nsw", small, below(b, ty, half)))
        case 1:
            b.keep(b.binary("udiv exact", b.binary("mul", small, factor), factor))
        case 2:
            product = b.binary("mul", b.binary("sub nsw", small, half // 2), factor)
            b.keep(b.binary("sdiv exact", product, b.random.choice((factor, -factor))))
        case 3:
            b.keep(b.binary("or disjoint", b.binary("shl", b.variable(ty), 6), factor % 64))
        case 4:
            target = related_type(b, ty, True)
            if target.is_float:
                b.keep(b.cast("uitofp nneg", b.binary("lshr", b.variable(ty), 1), target))
        case _:
            b.keep(b.compare("samesign " + b.random.choice(INT_PREDICATES), small, factor))


def unseen_poison(b: Builder) -> None:
    """Poison that a select passes over, or that is frozen and then must be one value of its type."""
    ty = b.some_type(is_float=False)
    amount = b.operand(ty, 0.2)
    shifted = b.binary(b.random.choice(SHIFTS), b.variable(ty), amount)
    if b.chance(0.5):
        b.keep(b.select(b.compare("ult", amount, ty.bits), shifted, b.operand(ty)))
        return
    frozen = b.add(ty, f"freeze {ty} {b.random.choice((shifted.name, 'poison', 'undef'))}")
    b.keep(b.binary("sub", b.binary("add", frozen, b.variable(ty)), frozen))
    if not ty.lanes and ty.bits < 64:
        b.keep(b.binary("lshr", b.cast("zext", frozen, I64), ty.bits))


def comparison(b: Builder) -> None:
    ty = b.some_type()
    predicate = b.random.choice(FLOAT_PREDICATES if ty.is_float else INT_PREDICATES)
    left = b.operand(ty, 0.05)
    if not ty.is_float and b.chance(0.3):
        bits = b.binary("shl", b.number(ty, 1), shift_amount(b, ty)) if b.chance(0.3) else b.operand(ty, 0.7)
        combined = b.binary(b.random.choice(("and", "and", "add", "sub", "or", "xor")), left, bits)
        b.keep(b.compare(predicate, combined, b.random.choice((0, 0, -1, bits, left))))
        if b.chance(0.3):
            b.keep(combined)
        return
    b.keep(b.compare(predicate, left, b.operand(ty, 0.5)))


def logic(b: Builder) -> None:
    left, right = b.condition(), b.condition()
    if b.chance(0.2):
        left = b.binary("xor", left, 1)
    match b.random.randrange(4):
        case 0:
            b.keep(b.select(left, right, b.number(I1, 0)))
        case 1:
            b.keep(b.select(left, b.number(I1, 1), right))
        case 2:
            b.keep(b.binary(b.random.choice(("and", "or", "xor")), left, right))
        case _:
            ty = b.some_type(is_float=False, is_vector=False)
            b.keep(b.binary(b.random.choice(OPERATORS), b.variable(ty), b.resize(left, ty)))


def selection(b: Builder) -> None:
    ty = b.some_type()
    yes, no = b.operand(ty), b.operand(ty)
    if b.chance(0.3):
        sides = b.random.sample((yes, no), 2)
        flag = b.compare(b.random.choice(FLOAT_PREDICATES if ty.is_float else INT_PREDICATES), *sides)
    else:
        flag = b.variable(ty.of(I1) if b.chance(0.7) else I1)
    b.keep(b.select(flag, yes, no))


def conversion(b: Builder) -> None:
    value = b.variable(b.some_type())
    source, target = value.ty, related_type(b, value.ty, b.chance(0.3))
    sign = b.random.choice("su")
    if source.is_float and target.is_float:
        b.keep(b.cast("fpext" if target.bits == 64 else "fptrunc", value, target))
    elif target.is_float:
        b.keep(b.cast(f"{sign}itofp", value, target))
    elif not source.is_float:
        b.keep(b.resize(value, target))
    elif b.chance(0.5):
        b.keep(b.intrinsic(target, f"fpto{sign}i.sat.{target.suffix}.{source.suffix}", value))
    else:
        size = b.intrinsic(source, f"fabs.{source.suffix}", value)
        is_inside = b.compare("olt", size, 2.0 ** min(127, target.bits - (sign == "s")))
        converted = b.cast(f"fpto{sign}i", value if sign == "s" else size, target)
        b.keep(b.select(is_inside, converted, b.operand(target)))


def reinterpretation(b: Builder) -> None:
    source = b.some_type()
    choices = [it for it in [*VECTORS, F32, F64, integer(min(128, source.size))] if it.size == source.size]
    b.keep(b.cast("bitcast", b.without_nan(b.variable(source)), b.random.choice(choices)))


def integer_intrinsic(b: Builder) -> None:
    ty = b.some_type(is_float=False)
    left = b.operand(ty, 0.05)
    match b.random.randrange(7):
        case 0:
            name = b.random.choice(("smin", "smax", "umin", "umax"))
            b.keep(b.intrinsic(ty, f"{name}.{ty.suffix}", left, b.operand(ty)))
        case 1:
            name = b.random.choice(("sadd", "uadd", "ssub", "usub"))
            b.keep(b.intrinsic(ty, f"{name}.sat.{ty.suffix}", left, b.operand(ty)))
        case 2:
            name = b.random.choice(("ctpop", "bitreverse", "bswap" if ty.bits % 16 == 0 else "ctpop"))
            b.keep(b.intrinsic(ty, f"{name}.{ty.suffix}", left))
        case 3:
            name, is_guarded = b.random.choice(("ctlz", "cttz", "abs")), b.chance(0.4)
            result = b.intrinsic(ty, f"{name}.{ty.suffix}", left, b.number(I1, is_guarded))
            if is_guarded:
                is_poison = b.compare("eq", left, 1 << (ty.bits - 1) if name == "abs" else 0)
                result = b.select(is_poison, b.number(ty, b.random.choice((ty.bits, 0))), result)
            b.keep(result)
        case 4:
            low = left if b.chance(0.5) else b.operand(ty)
            b.keep(b.intrinsic(ty, f"fsh{b.random.choice('lr')}.{ty.suffix}", left, low, b.operand(ty, 0.5)))
        case 5:
            result = related_type(b, ty, False)
            if result.bits > 1:
                name = f"{b.random.choice('su')}cmp.{result.suffix}.{ty.suffix}"
                b.keep(b.intrinsic(result, name, left, b.operand(ty)))
        case _ if not ty.lanes:
            b.keep(b.intrinsic(ty, f"expect.{ty.suffix}", left, b.constant(ty)))


def overflow(b: Builder) -> None:
    ty = b.some_type(is_float=False, is_vector=False)
    op = b.random.choice("su") + b.random.choice(("add", "sub", "mul" if ty.bits <= 64 else "add"))
    pair = b.intrinsic(aggregate(ty, I1), f"{op}.with.overflow.{ty.suffix}", b.operand(ty, 0.1), b.operand(ty))
    for index in b.random.choice(((0, 1), (0, 1), (1, 0), (0,), (1,))):
        b.keep(b.add(pair.ty.members[index], f"extractvalue {pair}, {index}"))


def float_operator(b: Builder) -> None:
    ty = b.some_type(is_float=True)
    if b.chance(0.15):
        b.keep(b.add(ty, f"fneg {b.variable(ty)}"))
        return
    op = b.random.choice(("fadd", "fsub", "fmul", "fdiv") * 4 + ("frem",))
    b.keep(b.binary(op, b.operand(ty, 0.15), b.operand(ty)))


def float_intrinsic(b: Builder) -> None:
    ty = b.some_type(is_float=True)
    value = b.variable(ty)

    def call(name: str, *others: Value) -> Value:
        return b.intrinsic(ty, f"{name}.{ty.suffix}", value, *others)

    match b.random.randrange(8):
        case 0 | 1:
            b.keep(call(b.random.choice(("fabs", "sqrt", "fabs", "sqrt", *ROUNDINGS))))
        case 2:
            b.keep(call("copysign", b.without_nan(b.operand(ty))))
        case 3:
            b.keep(call(b.random.choice(("minimum", "maximum")), b.operand(ty)))
        case 4:
            # The first sums make a NaN quiet, and the last hides which zero was chosen.
            value = b.binary("fadd", value, 0)
            chosen = call(b.random.choice(("minnum", "maxnum")), b.binary("fadd", b.operand(ty), 0))
            b.keep(b.binary("fadd", chosen, 0))
        case 5:
            # The sum hides the sign of a zero, which llc gets wrong on AArch64 when it fuses a negation.
            b.keep(b.binary("fadd", call("fma", b.operand(ty), b.operand(ty)), 0))
        case 6:
            # Both kinds of NaN, or neither.
            classes = b.random.getrandbits(8) << 2 | b.random.choice((0, 3))
            b.keep(b.intrinsic(ty.of(I1), f"is.fpclass.{ty.suffix}", value, b.number(I32, classes)))
        case _ if not ty.lanes:
            library_call(b, ty)


def library_call(b: Builder, ty: Type) -> None:
    """The operand is small and never known, as a compiler may round otherwise than the library."""
    loaded = b.add(I8, f"load volatile i8, ptr getelementptr (i8, ptr @noise, i64 {b.random.randrange(64)})")
    value = b.binary("fmul", b.cast("sitofp", loaded, ty), 2.0**-6)
    match b.random.randrange(5):
        case 0:
            b.keep(b.intrinsic(ty, f"{b.random.choice(LIBRARY)}.{ty.suffix}", value))
        case 1:
            name = b.random.choice(("pow", "atan2"))
            b.keep(b.intrinsic(ty, f"{name}.{ty.suffix}", value, b.binary("fadd", value, 1)))
        case 2:
            name = b.random.choice(("powi", "ldexp"))
            b.keep(b.intrinsic(ty, f"{name}.{ty.suffix}.i32", value, below(b, I32, 4)))
        case 3:
            name = b.random.choice(("lrint", "llrint", "lround", "llround"))
            b.keep(b.intrinsic(I64, f"{name}.i64.{ty.suffix}", value))
        case _:
            # The product is exact, so it may be fused or not.
            factor = b.cast("sitofp", b.variable(I16), ty)
            b.keep(b.intrinsic(ty, f"fmuladd.{ty.suffix}", value, factor, b.operand(ty)))


def lane_access(b: Builder) -> None:
    ty = b.some_type(is_vector=True)
    index_type = b.random.choice((I8, I32, I64))
    index = below(b, index_type, ty.lanes) if b.chance(0.25) else b.number(index_type, b.random.randrange(ty.lanes))
    if b.chance(0.5):
        b.keep(b.add(ty.element, f"extractelement {b.operand(ty, 0.1)}, {index}"))
    else:
        b.keep(b.add(ty, f"insertelement {b.operand(ty, 0.2)}, {b.operand(ty.element)}, {index}"))


def shuffle(b: Builder) -> None:
    ty = b.some_type(is_vector=True)
    result = ty if b.chance(0.6) else b.random.choice([it for it in VECTORS if it.element is ty.element])
    left, right, sources = b.variable(ty), b.operand(ty), 2 * ty.lanes
    if b.chance(0.4):
        right, sources = Value(ty, "poison"), ty.lanes
    if b.chance(0.2):
        left, sources = b.add(ty, f"insertelement {ty} poison, {b.variable(ty.element)}, i64 0"), 1
    start = b.random.choice((0, 0, 1, ty.lanes // 2, ty.lanes, b.random.randrange(sources)))
    pattern = b.random.choice(
        (
            lambda _: b.random.randrange(sources),
            lambda _: start,
            lambda lane: start + lane,
            lambda lane: start + 2 * lane,
            lambda lane: ty.lanes - 1 - lane,
            lambda lane: start + lane // 2 + lane % 2 * ty.lanes,
            lambda lane: lane + b.random.choice((0, ty.lanes)),
        )
    )
    mask = result.of(I32)
    indices = lanes_literal(mask, [pattern(lane) % sources for lane in range(result.lanes)])
    b.keep(b.add(result, f"shufflevector {left}, {right}, {mask} {indices}"))


def reduction(b: Builder) -> None:
    ty = b.some_type(is_float=False, is_vector=True)
    name = b.random.choice(("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"))
    b.keep(b.intrinsic(ty.element, f"vector.reduce.{name}.{ty.suffix}", b.variable(ty)))


def member_access(b: Builder) -> None:
    ty = b.random.choice([it for it in b.program.types if it.members])
    member, path = ty, ""
    while member.members and not (path and b.chance(0.3)):
        index = b.random.randrange(len(member.members))
        member, path = member.members[index], f"{path}, {index}"
    match b.random.randrange(4):
        case 0:
            b.keep(b.add(member, f"extractvalue {b.variable(ty)}{path}"))
        case 1:
            b.keep(b.select(b.condition(), b.variable(ty), b.operand(ty)))
        case _:
            b.keep(b.add(ty, f"insertvalue {b.variable(ty)}, {b.operand(member, 0.1)}{path}"))


INTEGERS = [operator] * 4 + [shift, chain, chain, comparison, comparison, selection, logic, conversion]
RARE_INTEGERS = [division, promise, unseen_poison, integer_intrinsic, integer_intrinsic, overflow]
FLOATS = [float_operator, float_operator, float_intrinsic, conversion, reinterpretation]
LANES = [lane_access, lane_access, shuffle, shuffle, reduction, reinterpretation]
