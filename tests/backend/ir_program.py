"""Makes a random program of each seed, and one module of many programs. `programs.cpp` is their runtime."""

from dataclasses import dataclass
from random import Random

from ir_arithmetic import FLOATS, INTEGERS, LANES, RARE_INTEGERS, member_access
from ir_builder import POINTER, Area, Builder, Callee, Program, Value
from ir_control import METADATA, attempt, call, call_text, early_exit, graph, leave, optional, pressure, table
from ir_memory import MEMORY, NOISE_SIZE, add_slot, atomic, observe_area
from ir_types import F32, F64, FULL_VECTORS, I1, I32, I64, I128, VECTORS, WORDS, Type, aggregate, integer

ATTRIBUTES = ["optsize", "minsize optsize", '"frame-pointer"="all"', '"frame-pointer"="non-leaf"', "sspstrong"]
ATTRIBUTES += ["sspreq", "uwtable", "cold", "noredzone", '"probe-stack"="inline-asm"', '"no-jump-tables"="true"']
PERSONALITY = "personality ptr @__gxx_personality_v0"
RUNTIME = f"""
@noise = external global [{NOISE_SIZE} x i8], align 16
@memory = external global [{NOISE_SIZE} x i8], align 16
@own = hidden global [{NOISE_SIZE} x i8] zeroinitializer, align 16
@local = thread_local global [{NOISE_SIZE} x i8] zeroinitializer, align 16
@_ZTIi = external constant ptr
@_ZTIl = external constant ptr
declare i64 @scramble(i64) nounwind
declare i64 @digest(ptr, i64) nounwind
declare i32 @bcmp(ptr, ptr, i64) nounwind
declare i64 @throw_odd(i64)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
declare i32 @__gxx_personality_v0(...)

define ptr @local_memory() {{
  %address = call ptr @llvm.threadlocal.address.p0(ptr @local)
  ret ptr %address
}}

define internal i64 @negate(i64 %x) {{
  %result = sub i64 0, %x
  ret i64 %result
}}

define internal i64 @throw_through_cleanup(i64 %x) noinline {PERSONALITY} {{
  %result = invoke i64 @throw_odd(i64 %x) to label %returned unwind label %pad
returned:
  ret i64 %result
pad:
  %exception = landingpad {{ ptr, i32 }} cleanup
  store i64 %x, ptr @memory
  resume {{ ptr, i32 }} %exception
}}
"""


@dataclass
class Target:
    triple: str
    layout: str
    # Attributes for the oldest CPU, and for newer ones.
    cpus: list[str]


def choose_types(random: Random, has_floats: bool, has_vectors: bool) -> list[Type]:
    types = [I32, I64, random.choice(WORDS)]
    if random.random() < 0.5:
        types += [random.choice((I1, I128, integer(random.randint(2, 64)), integer(random.randint(2, 128))))] * 2
    if has_floats:
        types += random.choices((F32, F64), k=2)
    if has_vectors:
        types += [random.choice(VECTORS), random.choice(VECTORS), random.choice(FULL_VECTORS)]
    return types


def is_passable(ty: Type) -> bool:
    """The back end leaves functions with other parameters to libLLVM."""
    return ty in (I1, *WORDS, F32, F64, *FULL_VECTORS)


def add_function(program: Program, callee: Callee, linkage: str, cpu: str, length: int) -> None:
    random = program.random
    b = Builder(program, callee.name, callee.result)
    parameters = [Value(ty, b.fresh("%argument")) for ty in callee.parameters]
    b.values = list(parameters)
    b.areas = [Area("@noise", NOISE_SIZE, is_constant=True), Area(random.choice(("@memory", "@own")), NOISE_SIZE)]
    if random.random() < 0.1:
        b.areas.append(Area(b.intrinsic(POINTER, "threadlocal.address.p0", Value(POINTER, "@local")).name, NOISE_SIZE))
    if random.random() < 0.2:
        # Such a way out needs no frame.
        early_exit(b)
    slots = [add_slot(b, has_lifetime=False) for _ in range(random.randint(0, 2) * (MEMORY[0] in program.statements))]
    if program.callees:
        b.keep(b.add(program.callees[-1].result, f"call {call_text(b, program.callees[-1])}"))
    while len(b.lines) < length:
        b.statements(1)
    for slot in slots:
        observe_area(b, slot)
    leave(b, 0)
    attributes = " ".join(["noinline", cpu, *(it for it in ATTRIBUTES if random.random() < 0.08)])
    head = f"define {linkage} {callee.convention} {callee.result} @{callee.name}({', '.join(map(str, parameters))})"
    program.definitions += [
        f"{head} {attributes} {PERSONALITY * program.throws} {{",
        "entry:",
        *b.allocas,
        *b.lines,
        "}",
    ]
    program.callees.append(callee)


def add_program(seed: int, target: Target, declarations: set[str]) -> list[str]:
    """Each program has only some kinds of statement, and so more of each."""
    random = Random(seed)
    has_floats, has_vectors, has_aggregates, throws = (random.random() < share for share in (0.35, 0.3, 0.2, 0.15))
    program = Program(random, f"seed{seed}", choose_types(random, has_floats, has_vectors), declarations, throws)
    program.statements = INTEGERS + FLOATS * 2 * has_floats + LANES * 2 * has_vectors + [attempt] * 2 * throws
    program.disguised_share = random.choice((0, 0, 0, 0, 0.1, 0.7))
    if has_aggregates:
        inner = aggregate(*random.choice((random.choices(program.types, k=2), [random.choice(program.types)] * 3)))
        program.types += [inner, aggregate(random.choice(program.types), inner)]
        program.statements += [member_access] * 4
    for group, share in [
        (RARE_INTEGERS * 2, 0.5),
        (MEMORY * 2, 0.5),
        ([atomic] * 4, 0.15),
        ([graph] * 4, 0.7),
        ([table, optional], 0.3),
        ([call] * 3, 0.5),
        ([pressure], 0.3),
        ([early_exit], 0.3),
    ]:
        program.statements += group * (random.random() < share)
    cpu = random.choice(target.cpus)
    passable = [it for it in program.types if is_passable(it)]
    helpers = random.randint(0, 2)
    for index in range(helpers):
        parameters = [I64, *random.choices(passable, k=random.choice((0, 1, 2, 3, 9)))]
        result = random.choice((I64, random.choice(passable)))
        callee = Callee(f"{program.name}.{index}", random.choice(("ccc", "fastcc")), result, parameters)
        add_function(program, callee, random.choice(("internal", "", "hidden")), cpu, random.randint(5, 50))
    length = random.randint(50, 110) - 15 * helpers if random.random() < 0.95 else 500
    add_function(program, Callee(program.name, "ccc", I64, [I64] * 3), "", cpu, length)
    return program.definitions


def module(seeds: list[int], target: Target, is_pic: bool) -> str:
    declarations: set[str] = set()
    lines = [f'target datalayout = "{target.layout}"', f'target triple = "{target.triple}"', RUNTIME]
    for seed in seeds:
        lines += add_program(seed, target, declarations)
    entries = "".join(f"{{ i64, ptr }} {{ i64 {seed}, ptr @seed{seed} }}, " for seed in seeds)
    lines.append(f"@programs = constant [{len(seeds) + 1} x {{ i64, ptr }}] [{entries}{{ i64, ptr }} zeroinitializer]")
    lines += ["@checksum = global i64 0", *sorted(declarations), *METADATA]
    if is_pic:
        lines += ["!llvm.module.flags = !{!2}", '!2 = !{i32 8, !"PIC Level", i32 2}']
    return "\n".join(lines) + "\n"
