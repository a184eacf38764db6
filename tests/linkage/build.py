"""Compiles, links and runs a program in a folder, and records each step in a script that repeats them.

Starting clang costs more than compiling one of these files, so it is started as seldom as can be. One run with
-ffat-lto-objects gives both a file's bitcode and its machine code without LTO. The driver is asked once for the
command line that it gives a linker, and the linkers are then run directly.
"""

import os
import resource
import shlex
import struct
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path

from model import Image, Language, Program, Unit

# In CPU seconds, which a busy machine does not use up.
STEP_LIMIT = 60
RUSTC_FLAGS = ["--edition=2024", "--crate-type=lib", "--emit=obj", "-Cpanic=abort", "-Cdebug-assertions=off"]
LLD = "ld.lld-22"


class StepFailed(Exception):
    pass


@cache
def linker_arguments(driver: str, kind: str) -> tuple[list[str], list[str]]:
    """Returns what the driver puts before and after the inputs."""
    command = [driver, "-###", "-fuse-ld=lld", kind, "-Wl,INPUTS", "-lm"]
    _, *words = shlex.split(subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()[-1])
    output = words.index("-o")
    del words[output : output + 2]
    inputs = words.index("INPUTS")
    return words[:inputs], words[inputs + 1 :]


def elf_section(data: bytes, wanted: str) -> bytes:
    (table,) = struct.unpack_from("<Q", data, 0x28)
    count, names_index = struct.unpack_from("<HH", data, 0x3C)
    headers = [struct.unpack_from("<I20xQQ", data, table + 64 * index) for index in range(count)]
    _, names, _ = headers[names_index]
    for name, offset, size in headers:
        if data.startswith(wanted.encode() + b"\0", names + name):
            return data[offset : offset + size]
    raise StepFailed(f"an object has no section {wanted}")


class Build:
    def __init__(self, program: Program, folder: Path, ingot: str) -> None:
        self.program = program
        self.folder = folder
        self.ingot = ingot
        self.script = ["#!/bin/sh", "set -ex", 'cd "$(dirname "$0")"', f"INGOT=${{INGOT:-{shlex.quote(ingot)}}}"]
        self.script.append("rm -rf ./*.a ./*cache")

    def save_script(self) -> None:
        path = self.folder / "replay.sh"
        path.write_text("\n".join(self.script) + "\n")
        path.chmod(0o755)

    def step(self, *command: str, output: str | None = None, cache_folder: str | None = None) -> None:
        line = shlex.join(command)
        environment = None
        if cache_folder:
            line = f'INGOT_CACHE_DIR={cache_folder} "$INGOT" {shlex.join(command[1:])}'
            environment = {**os.environ, "INGOT_CACHE_DIR": str(self.folder / cache_folder)}
        self.script.append(f"{line} >{output}" if output else line)
        pipe = subprocess.PIPE
        with subprocess.Popen(command, cwd=self.folder, env=environment, stdout=pipe, stderr=pipe) as process:
            with suppress(ProcessLookupError):
                resource.prlimit(process.pid, resource.RLIMIT_CPU, (STEP_LIMIT, STEP_LIMIT + 1))
            printed, errors = process.communicate()
        if output:
            (self.folder / output).write_bytes(printed)
        if process.returncode:
            messages = (errors or printed).decode(errors="replace")[:1000].rstrip()
            summary = line if len(line) < 100 else f"{line[:40]} ... {line[-50:]}"
            raise StepFailed(f"`{summary}` ended with status {process.returncode}\n{messages}".rstrip())

    def compile_without_lto(self, unit: Unit, output: str, is_optimized: bool) -> None:
        if unit.is_rust:
            flags = unit.flags if is_optimized else []
            self.step("rustc", *RUSTC_FLAGS, *flags, unit.source, "-o", output)
        else:
            flags = unit.flags if is_optimized else [*unit.flags, "-O0"]
            self.step("clang-22", "-w", *flags, "-c", unit.source, "-o", output)

    def compile(self, unit: Unit) -> None:
        """Makes NAME.o, the machine code, and for a file that joins LTO also NAME.bc."""
        native = f"unit{unit.number}.o"
        bitcode = f"unit{unit.number}.bc"
        if not unit.lto:
            self.compile_without_lto(unit, native, is_optimized=True)
        elif unit.is_rust:
            self.compile_without_lto(unit, native, is_optimized=True)
            self.step("rustc", *RUSTC_FLAGS, *unit.flags, "-Clinker-plugin-lto", unit.source, "-o", bitcode)
        else:
            lto = [f"-flto={unit.lto}", "-ffat-lto-objects"]
            self.step("clang-22", "-w", *unit.flags, *lto, "-c", unit.source, "-o", native)
            self.script.append(f"llvm-objcopy-22 --dump-section=.llvm.lto={bitcode} {native} /dev/null")
            (self.folder / bitcode).write_bytes(elf_section((self.folder / native).read_bytes(), ".llvm.lto"))

    def inputs(self, image: Image, suffix: str) -> list[str]:
        """Returns the image's objects in link order, of which some may be put in an archive."""
        objects = []
        members = []
        for unit in self.program.units_in(image):
            name = f"unit{unit.number}{'.o' if suffix == '.bc' and not unit.lto else suffix}"
            if unit.in_archive:
                members.append(name)
            else:
                objects.append(name)
        if not members:
            return objects
        archive = f"{image.name.lower()}{suffix}.a"
        self.step("ar", "rcS", archive, *members)
        # Nothing in a library need refer to its members.
        entries = [f"-uenter{unit.number}" for unit in self.program.units_in(image) if unit.in_archive]
        return [*objects, *entries, archive] if image == Image.LIBRARY else [*objects, archive]

    def link(self, destination: str, suffix: str, cache_folder: str | None = None) -> None:
        """Links all images into a folder: with Ingot if there is a cache, and otherwise with lld."""
        program = self.program
        self.script.append(f"mkdir -p {destination}")
        (self.folder / destination).mkdir()
        driver = "clang++-22" if any(unit.language == Language.CXX for unit in program.units) else "clang-22"
        libraries: list[str] = []
        for image, flags in program.link_flags.items():
            output = f"{destination}/{image.value}"
            if image == Image.LIBRARY:
                before, after = linker_arguments(driver, "-shared")
                arguments = [f"-soname={image.value}", *self.inputs(image, suffix)]
                libraries = [output, "-rpath=$ORIGIN"]
            else:
                before, after = linker_arguments(driver, "-pie" if program.is_pie else "-no-pie")
                arguments = [*self.inputs(image, suffix), *libraries]
            linker = self.ingot if cache_folder else LLD
            self.step(linker, *before, *flags, *arguments, *after, "-o", output, cache_folder=cache_folder)

    def run(self, destination: str) -> None:
        self.step(f"{destination}/{Image.EXECUTABLE.value}", output=f"{destination}/output")

    def compare_images(self, first: str, second: str) -> None:
        for image in self.program.link_flags:
            self.step("cmp", f"{first}/{image.value}", f"{second}/{image.value}")
