"""Checks Mach-O files with tools that share nothing with the linker.

Each line of standard input is `FILE [REFERENCE [ASPECT...]]`. LIEF must accept the file, llvm-objdump must decode it,
and its signature must be right. It must also import, export, load and unwind what the reference does.
"""

import bisect
import hashlib
import re
import struct
import subprocess
import sys
from pathlib import Path

import lief


def objdump(path: str, *options: str) -> str:
    run = subprocess.run(["llvm-objdump-22", "--macho", *options, path], capture_output=True, text=True, check=True)
    assert not run.stderr, run.stderr
    return run.stdout


def check_signature(path: str, binary: lief.MachO.Binary) -> None:
    data = Path(path).read_bytes()
    start = binary.code_signature.data_offset
    magic, size, count, _, directory = struct.unpack_from(">5I", data, start)
    assert (magic, count, start + size) == (0xFADE0CC0, 1, len(data))
    directory += start
    magic, _, _, flags, hashes, name, _, pages, limit, _, kind, _, shift = struct.unpack_from(">9I4B", data, directory)
    assert (magic, flags, limit, kind, shift) == (0xFADE0C02, 0x20002, start, 2, 12)
    assert data[directory + name :].startswith(Path(path).name.encode() + b"\0")
    is_program = binary.header.file_type == lief.MachO.Header.FILE_TYPE.EXECUTE
    assert struct.unpack_from(">3Q", data, directory + 64) == (0, binary.get_segment("__TEXT").file_size, is_program)
    expected = b"".join(hashlib.sha256(data[at : min(at + 4096, start)]).digest() for at in range(0, start, 4096))
    assert data[directory + hashes :] == expected and len(expected) == 32 * pages


def check(path: str) -> None:
    binary = lief.MachO.parse(path).at(0)
    is_sound, complaint = lief.MachO.check_layout(binary)
    assert is_sound, f"{path}: {complaint}"
    fixups = ["--chained-fixups", "--dyld-info"] if binary.has_dyld_chained_fixups else ["--rebase", "--bind"]
    tables = ["--lazy-bind", "--weak-bind", "--exports-trie", "--unwind-info", "--indirect-symbols", "--data-in-code"]
    objdump(path, "--private-headers", "--syms", "--function-starts", *fixups, *tables)
    if binary.has_code_signature or binary.header.cpu_type == lief.MachO.Header.CPU_TYPE.ARM64:
        check_signature(path, binary)


def unwinding(path: str, binary: lief.MachO.Binary) -> set[tuple[str, int, bool]]:
    """Each function's encoding, less the numbers that depend on layout, and whether it has an exception table."""
    text = objdump(path, "--unwind-info")
    entries = sorted(
        (int(at, 16), int(encoding, 16))
        for at, encoding in re.findall(r"function offset=(\w+), encoding(?:\[\d+\])?=(\w+)", text)
    )
    end = max((int(at, 16) for at in re.findall(r"function offset=(\w+), 2nd level", text)), default=0)
    tables = {
        int(at, 16) for at in re.findall(r"function offset=(\w+), LSDA offset=\w+\n", text.split("LSDA desc")[-1])
    }
    dwarf = 3 if binary.header.cpu_type == lief.MachO.Header.CPU_TYPE.ARM64 else 4
    frames = {int(at, 16) for at in re.findall(r"FDE cie=\w+ pc=(\w+)\.\.", objdump(path, "--dwarf=frames"))}
    code = binary.get_section("__text")
    found = set()
    for symbol in binary.symbols:
        if symbol.raw_type & 0xEE == 0x0E and 0 <= symbol.value - code.virtual_address < code.size:
            offset = symbol.value - binary.imagebase
            index = bisect.bisect_right(entries, (offset, 1 << 32)) - 1
            encoding = entries[index][1] if index >= 0 and offset < end else 0
            if encoding >> 24 & 15 == dwarf:
                assert symbol.value in frames, f"{path}: {symbol.name} has no frame record"
                found.add((symbol.name, dwarf << 24, False))
            else:
                # The index of the personality depends on layout, so only whether there is one counts.
                if encoding & 0x30000000:
                    encoding = encoding & 0xCFFFFFFF | 0x10000000
                found.add((symbol.name, encoding, offset in tables))
    return found


def summary(path: str) -> dict[str, set]:
    binary = lief.MachO.parse(path).at(0)
    bindings = list(binary.bindings)
    if binary.has_dyld_info:
        bindings = [
            one for one in binary.dyld_info.bindings if one.binding_class != lief.MachO.DyldBindingInfo.CLASS.WEAK
        ]
    return {
        "flags": {binary.header.flags},
        "dylibs": {
            (one.command, one.name, *one.current_version, *one.compatibility_version) for one in binary.libraries
        },
        "imports": {(one.symbol.name, one.library_ordinal, one.weak_import) for one in bindings},
        "exports": set(re.findall(r"^0x\w+ +(.*)$", objdump(path, "--exports-trie"), re.MULTILINE)),
        "unwinding": unwinding(path, binary),
    }


def agree(path: str, reference: str, aspects: list[str]) -> None:
    ours = summary(path)
    theirs = summary(reference)
    for aspect in aspects or ours:
        extra = ours[aspect] - theirs[aspect]
        missing = theirs[aspect] - ours[aspect]
        assert not extra and not missing, f"{aspect}: only in {path}: {extra}; only in {reference}: {missing}"


for line in sys.stdin:
    file, *comparison = line.split()
    check(file)
    if comparison:
        agree(file, comparison[0], comparison[1:])
