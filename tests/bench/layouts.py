"""Links one program in several layouts, so that no figure rests on a lucky alignment.

A loop's speed can depend on where it lies within a 64-byte line, and any change to the code before it moves it.
Functions start at multiples of 16, so padding of 0, 16, 32 and 48 bytes ahead of all code gives each function each of
its four places, and keeps the order that the linker chose. Only the first link compiles; the others use its cache.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import read_description
from measuring import measure

PADDINGS = [0, 16, 32, 48]


def lld() -> str:
    return shutil.which("ld.lld-22") or sys.exit("ld.lld-22 is missing: install lld-22")


def programs_of(folder: Path, label: str) -> list[Path]:
    return [folder / "speed" / (f"{label}+{padding}" if padding else label) for padding in PADDINGS]


def padding_object(size: int, scratch: Path) -> Path:
    path = scratch / f"padding-{size}.o"
    # R keeps the section through --gc-sections.
    assembly = f'.section .text.padding,"axR"\n.balign 16\n.skip {size}\n.section .note.GNU-stack,""\n'
    subprocess.run(["as", "-o", path], input=assembly, text=True, check=True)
    return path


def link(folder: Path, label: str, flags: list[str]) -> list[Path]:
    """Returns a program for each of PADDINGS."""
    driver, *arguments = read_description(folder)["link"]
    programs = programs_of(folder, label)
    programs[0].parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for padding, program in zip(PADDINGS, programs, strict=True):
            first = [str(padding_object(padding, scratch))] if padding else []
            cache = f"-Wl,--thinlto-cache-dir={scratch}/cache"
            measure([driver, *first, *arguments, *flags, cache, "-o", str(program)], scratch)
    return programs


def link_with_lld(folder: Path) -> list[Path]:
    """Keeps the programs until the workload is built again or lld changes."""
    record = folder / "speed/lld.json"
    inputs = [path.stat().st_mtime_ns for path in (folder / "workload.json", Path(lld()))]
    if not record.exists() or json.loads(record.read_text())["inputs"] != inputs:
        link(folder, "lld", [f"--ld-path={lld()}"])
        record.write_text(json.dumps({"inputs": inputs}))
    return programs_of(folder, "lld")
