"""Generates programs of extreme shapes as LLVM IR, which is far quicker to turn into bitcode than C."""

import random
from collections.abc import Callable, Iterator

HEADER = """target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
"""
FUNCTIONS_PER_FILE = 500
CELLS = 64


def step(number: int, rng: random.Random, branches: bool) -> str:
    """Seven or ten instructions that turn %x<number> into the next, through memory and perhaps a branch."""
    n = number
    read = rng.randrange(CELLS)
    written = rng.randrange(CELLS)
    start = f"""  %l{n} = load i32, ptr getelementptr (i32, ptr @cells, i64 {read})
  %m{n} = mul i32 %x{n}, {rng.randrange(3, 1 << 20) | 1}
  %s{n} = lshr i32 %m{n}, {rng.randrange(1, 31)}
  %a{n} = add i32 %m{n}, %l{n}
  %y{n} = xor i32 %a{n}, %s{n}
"""
    store = f"  store i32 %y{n}, ptr getelementptr (i32, ptr @cells, i64 {written})\n"
    end = f"  %x{n + 1} = add i32 %y{n}, {n + 1}\n"
    if not branches:
        return start + store + end
    test = f"  %c{n} = icmp ult i32 %y{n}, {rng.randrange(1 << 30)}\n  br i1 %c{n}, label %t{n}, label %e{n}\n"
    return f"{start}{test}t{n}:\n{store}  br label %e{n}\ne{n}:\n{end}"


def function(number: int, steps: int, callees: list[int], branches: bool = True) -> str:
    """It calls on only while its second argument lasts, so that every program ends soon."""
    rng = random.Random(number)
    text = f"define dso_local i32 @f{number}(i32 %x0, i32 %fuel) nounwind {{\n"
    text += "".join(step(n, rng, branches) for n in range(steps))
    text += f"  %r0 = add i32 %x{steps}, {number}\n  %less = lshr i32 %fuel, 1\n  %stop = icmp eq i32 %fuel, 0\n"
    text += "  br i1 %stop, label %done, label %on\ndone:\n  ret i32 %r0\non:\n"
    text += "".join(f"  %r{n + 1} = call i32 @f{f}(i32 %r{n}, i32 %less)\n" for n, f in enumerate(callees))
    return f"{text}  %end = xor i32 %r{len(callees)}, %r0\n  ret i32 %end\n}}\n"


def files(count: int, steps: int, callees_of: Callable[[int], list[int]], branches: bool = True) -> Iterator[str]:
    yield f"""{HEADER}@cells = dso_local global [{CELLS} x i32] zeroinitializer
@format = private constant [4 x i8] c"%u\\0A\\00"
declare i32 @printf(ptr, ...)
declare i32 @f0(i32, i32)
define i32 @main(i32 %n) {{
  %fuel = shl i32 %n, 12
  %r = call i32 @f0(i32 %n, i32 %fuel)
  call i32 (ptr, ...) @printf(ptr @format, i32 %r)
  ret i32 0
}}
"""
    for first in range(0, count, FUNCTIONS_PER_FILE):
        own = range(first, min(count, first + FUNCTIONS_PER_FILE))
        others = sorted({callee for number in own for callee in callees_of(number) if callee not in own})
        declarations = "".join(f"declare i32 @f{callee}(i32, i32)\n" for callee in others)
        bodies = "".join(function(number, steps, callees_of(number), branches) for number in own)
        yield f"{HEADER}@cells = external dso_local global [{CELLS} x i32]\n{declarations}{bodies}"


def ordinary(scale: int) -> Iterator[str]:
    """At scale 1, as many instructions as luau has after LTO. Most functions have two callers."""
    count = 4_500 * scale
    return files(count, 5, lambda n: [f for f in (2 * n + 1, 2 * n + 2, n + count // 2) if n < f < count])


def chain(scale: int) -> Iterator[str]:
    count = 10_000 * scale
    return files(count, 0, lambda n: [n + 1] if n + 1 < count else [])


def cycle(scale: int) -> Iterator[str]:
    count = 5_000 * scale
    return files(count, 0, lambda n: [(n + 1) % count, (n * 7 + 3) % count])


def branching_function(scale: int) -> Iterator[str]:
    return files(1, 2_000 * scale, lambda _: [])


def straight_function(scale: int) -> Iterator[str]:
    return files(1, 20_000 * scale // 7, lambda _: [], branches=False)


def one_function(code: str) -> Iterator[str]:
    """The function that `main` calls runs `code`, which leaves its result in %r. Its helpers are in another file."""
    yield next(files(0, 0, lambda _: []))
    yield f"""{HEADER}declare void @set(ptr, i32)
declare i32 @mix(i32, i32)
declare void @escape(ptr)
@array = dso_local global [100000 x i32] zeroinitializer
define i32 @f0(i32 %x, i32 %fuel) noinline nounwind {{
start:
{code}  call void @escape(ptr @array)
  %end = xor i32 %r, %fuel
  ret i32 %end
}}
"""
    yield f"""{HEADER}@escaped = internal global ptr null
define void @set(ptr %p, i32 %v) nounwind {{
  store i32 %v, ptr %p
  ret void
}}
define i32 @mix(i32 %a, i32 %b) nounwind {{
  %r = xor i32 %a, %b
  ret i32 %r
}}
define void @escape(ptr %p) noinline nounwind {{
  store volatile ptr %p, ptr @escaped
  ret void
}}
"""


def repeat(count: int, text: str) -> str:
    """Numbers the copies: {n} is the number, {m} the next, and {k} a constant that follows no pattern."""
    return "".join(text.format(n=n, m=n + 1, k=n * n % 100_003) for n in range(count))


def stores(scale: int) -> Iterator[str]:
    store = """  %v{n} = add i32 %x, {k}
  call void @set(ptr getelementptr (i32, ptr @array, i64 {n}), i32 %v{n})
"""
    return one_function(repeat(1_200 * scale, store) + "  %r = load i32, ptr @array\n")


def switch(scale: int, operand: str) -> Iterator[str]:
    count = 1_200 * scale
    code = "  switch i32 %x, label %join [\n" + repeat(count, "    i32 {n}, label %case{n}\n") + "  ]\n"
    code += repeat(count, "case{n}:\n  %v{n} = call i32 @mix(i32 " + operand + ", i32 {k})\n  br label %join\n")
    return one_function(code + "join:\n  %r = phi i32 [0, %start]" + repeat(count, ", [%v{n}, %case{n}]") + "\n")


def allocas(scale: int) -> Iterator[str]:
    count = 1_200 * scale
    life = """  call void @llvm.lifetime.start.p0(ptr %slot{n})
  call void @set(ptr %slot{n}, i32 %x)
  call void @escape(ptr %slot{n})
  call void @llvm.lifetime.end.p0(ptr %slot{n})
"""
    return one_function(repeat(count, "  %slot{n} = alloca i32\n") + repeat(count, life) + "  %r = add i32 %x, 1\n")


def else_if(scale: int) -> Iterator[str]:
    count = 1_200 * scale
    test = """test{n}:
  %v{n} = call i32 @mix(i32 %x, i32 {m})
  %c{n} = icmp eq i32 %v{n}, 0
  br i1 %c{n}, label %then{n}, label %test{m}
then{n}:
  call void @set(ptr getelementptr (i32, ptr @array, i64 {k}), i32 %fuel)
  br label %test{count}
""".replace("{count}", str(count))
    return one_function(f"  br label %test0\n{repeat(count, test)}test{count}:\n  %r = load i32, ptr @array\n")


# Each title holds at scale 10.
SHAPES: dict[str, tuple[str, Callable[[int], Iterator[str]]]] = {
    "ordinary": ("ten times luau's size", ordinary),
    "chain": ("a call chain 100,000 deep", chain),
    "cycle": ("one cycle of 50,000 functions", cycle),
    "branching": ("one function of 200,000 instructions", branching_function),
    "straight": ("one block of 200,000 instructions", straight_function),
    "stores": ("12,000 inlined stores", stores),
    "table": ("a switch of 12,000 constants", lambda scale: switch(scale, "{n}")),
    "switch": ("a switch of 12,000 computations", lambda scale: switch(scale, "%fuel")),
    "allocas": ("12,000 stack slots", allocas),
    "else-if": ("an else-if chain of 12,000 tests", else_if),
}
