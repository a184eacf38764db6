"""Counts the instructions in NVIDIA's cubins."""

import re
import subprocess
from pathlib import Path

INSTRUCTION_BYTES = 16
NOP = 0x918


def instruction_counts(cubin: Path) -> dict[str, int]:
    """Padding does not count. Nor do ptxas's own subroutines, such as the slow path of division: it puts them after
    each kernel that calls them in a whole program, and into sections of their own for nvlink."""
    listing = subprocess.check_output(["llvm-readelf-22", "--sections", "--symbols", cubin], text=True)
    code = cubin.read_bytes()
    counts = {}
    subroutines = re.findall(r"^ *\d+: (\w+) .* FUNC .* (\d+) \$__internal", listing, re.M)
    for number, name, offset, size in re.findall(r"\[ *(\d+)\] \.text\.(\S+) +\w+ +\w+ (\w+) (\w+)", listing):
        end = min([int(size, 16), *(int(start, 16) for start, section in subroutines if section == number)])
        starts = range(int(offset, 16), int(offset, 16) + end, INSTRUCTION_BYTES)
        counts[name] = sum(int.from_bytes(code[at : at + 2], "little") & 0xFFF != NOP for at in starts)
    return counts
