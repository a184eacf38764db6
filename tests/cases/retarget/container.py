"""Reads and changes stored bitcode, from the description in docs/retargeting.md alone.

usage: container.py unpack PROGRAM              prints all options and inputs
       container.py option PROGRAM NAME VALUE   prints a container with one more option
       container.py input PROGRAM FILE          prints a container with one more input
"""

import ctypes
import struct
import subprocess
import sys
import zlib
from io import BytesIO
from pathlib import Path


class Hash(ctypes.Structure):
    _fields_ = [("low", ctypes.c_uint64), ("high", ctypes.c_uint64)]


def checksum(data):
    function = ctypes.CDLL("libxxhash.so.0").XXH3_128bits
    function.restype = Hash
    return bytes(function(data, ctypes.c_size_t(len(data))))


def number(stream):
    return struct.unpack("<Q", stream.read(8))[0]


def string(stream):
    return stream.read(number(stream))


def pack(*fields):
    return b"".join(struct.pack("<Q", f) if isinstance(f, int) else pack(len(f)) + f for f in fields)


action, program, *rest = sys.argv[1:]
subprocess.run(["llvm-objcopy-22", "--dump-section", ".ingot.bitcode=.section", program, ".copy"], check=True)
whole = Path(".section").read_bytes()
assert whole[:12] == b"INGOTBC\0\1\0\0\0" and whole[12:28] == checksum(whole[28:])
body = BytesIO(whole[28:])
header, payload = [string(body) for _ in range(5)], BytesIO(string(body))
machine = number(payload)
options = [(string(payload), *((1, string(payload)) if number(payload) else (0,))) for _ in range(number(payload))]
inputs = [(number(payload), string(payload), number(payload), string(payload)) for _ in range(number(payload))]
assert not payload.read()

if action == "unpack":
    contents = [name + b"\n" + zlib.decompress(packed, -15) for _, name, _, packed in inputs]
    sys.stdout.buffer.write(b"\n".join([*header, *(pack(*option) for option in options), *contents]))
    sys.exit()
if action == "option":
    options.append((rest[0].encode(), 1, rest[1].encode()))
else:
    data = Path(rest[0]).read_bytes()
    inputs.append((0, b"../added", len(data), zlib.compress(data, wbits=-15)))
lists = (pack(len(items)) + b"".join(pack(*item) for item in items) for items in (options, inputs))
new = pack(*header, pack(machine) + b"".join(lists))
sys.stdout.buffer.write(whole[:12] + checksum(new) + new)
