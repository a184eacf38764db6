"""The sizes of a linked program."""

import subprocess
from pathlib import Path


def loaded_kb(program: Path) -> float:
    """Text + data."""
    text, data = subprocess.check_output(["size", program], text=True).splitlines()[1].split()[:2]
    return (int(text) + int(data)) / 1024


def debug_kb(program: Path) -> float:
    sections = (line.split() for line in subprocess.check_output(["size", "-A", program], text=True).splitlines())
    return sum(int(fields[1]) for fields in sections if fields and fields[0].startswith(".debug_")) / 1024
