"""A script for gdb that writes to ./seen what it shows at each call of `stop`: frames, variables and ./expressions."""

import re
from collections.abc import Iterator
from pathlib import Path

import gdb


def shown(name: str, read: object) -> str:
    try:
        value = read()
        if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF) and not value.is_optimized_out:
            value = value.referenced_value()
        # gdb can crash on printing a part of a Rust enum.
        text = f"({value.type}) {'<optimized out>' if value.is_optimized_out else value}"
    except gdb.error as error:
        text = f"error: {error}"
    return f"{name} = " + re.sub(r"0x[0-9a-f]{4,}", "ADDRESS", text)


def variables(frame: gdb.Frame) -> Iterator[str]:
    block = frame.block()
    depth = 0
    while True:
        for symbol in block:
            if (symbol.is_variable or symbol.is_argument) and not symbol.name.startswith("__vla"):
                yield shown(f"{symbol.name}/{depth}", lambda symbol=symbol: symbol.value(frame))
        if block.function:
            return
        depth += 1
        block = block.superblock


def describe_stop() -> Iterator[str]:
    frame = gdb.newest_frame().older()
    frame.select()
    while True:
        yield f"{frame.name()} = line {frame.find_sal().line}"
        yield from (f"{frame.name()}: {line}" for line in variables(frame))
        if frame.type() != gdb.INLINE_FRAME:
            break
        frame = frame.older()
    if frame.name().endswith("main"):
        for text in Path("expressions").read_text().splitlines():
            yield shown(text, lambda text=text: gdb.parse_and_eval(text))


stop = gdb.Breakpoint("stop")
lines = []
gdb.execute("continue")
while gdb.selected_thread():
    lines += [f"{stop.hit_count} {line}\n" for line in describe_stop()]
    gdb.execute("continue")
Path("seen").write_text("".join(lines))
