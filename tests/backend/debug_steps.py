"""A script for gdb that steps through `stepped` by instructions, and checks each variable whose name states its value."""

import re

import gdb

STATED = re.compile(r"(is|minus)_(\d+)")


def check(frame: gdb.Frame) -> int:
    """Returns the number of variables that have a value."""
    count = 0
    block = frame.block()
    while block:
        for symbol in block:
            stated = STATED.fullmatch(symbol.name)
            if stated and not (value := symbol.value(frame)).is_optimized_out:
                count += 1
                if value != int(stated[2]) * (1 if stated[1] == "is" else -1):
                    print(f"wrong: {symbol.name} = {value} in {frame.name()} at {frame.pc():#x}")
        block = None if block.function else block.superblock
    return count


gdb.execute("break *stepped")
gdb.execute("continue")
gdb.execute("set suppress-cli-notifications on")
values = 0
while (frame := gdb.newest_frame()).name() != "main":
    while frame.name() != "main":
        values += check(frame) if frame.find_sal().symtab else 0
        frame = frame.older()
    gdb.execute("stepi", to_string=True)
print(f"checked {values} values")
