"""Reads and changes stored bitcode, from the description in docs/retargeting.md alone.

usage: container.py unpack FILE                 prints all that a program or a side file stores, decompressed
       container.py option PROGRAM NAME VALUE   prints a container with one more option
       container.py input PROGRAM FILE          prints a container with one more input
"""

import ctypes
import struct
import sys
import zlib
from io import BytesIO
from pathlib import Path

MAGIC = b"INGOTBC\0"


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
    packed = b""
    for field in fields:
        if isinstance(field, int):
            packed += struct.pack("<Q", field)
        else:
            packed += pack(len(field)) + field
    return packed


def pack_list(items):
    return pack(len(items)) + b"".join(pack(*item) for item in items)


def containers(data):
    """The header, payload and debug part of each container in a file, whatever section it is in."""
    start = data.find(MAGIC)
    while start >= 0:
        version = struct.unpack_from("<I", data, start + 8)[0]
        body = BytesIO(data[start + 28 :])
        header = [string(body) for _ in range(5)]
        payload = string(body)
        debug_part = string(body) if version >= 2 else b""
        end = start + 28 + body.tell()
        assert data[start + 12 : start + 28] == checksum(data[start + 28 : end])
        yield header, payload, debug_part
        start = data.find(MAGIC, end)


def read_inputs(stream):
    inputs = [(number(stream), string(stream), number(stream), string(stream)) for _ in range(number(stream))]
    assert not stream.read()
    return inputs


def read_payload(data):
    stream = BytesIO(data)
    machine = number(stream)
    options = []
    for _ in range(number(stream)):
        name = string(stream)
        has_value = number(stream)
        options.append((name, 1, string(stream)) if has_value else (name, 0))
    return machine, options, read_inputs(stream)


def unpack(header, payload, debug_part):
    yield from header
    inputs = []
    if payload:
        _, options, inputs = read_payload(payload)
        yield from (pack(*option) for option in options)
    if debug_part:
        stream = BytesIO(debug_part)
        number(stream)
        yield zlib.decompress(string(stream), -15)
        inputs += read_inputs(stream)
    for _, name, _, packed in inputs:
        yield name
        yield zlib.decompress(packed, -15)


action, program, *rest = sys.argv[1:]
found = list(containers(Path(program).read_bytes()))
assert found
if action == "unpack":
    sys.stdout.buffer.write(b"\n".join(part for container in found for part in unpack(*container)))
    sys.exit()
header, payload, _ = found[0]
machine, options, inputs = read_payload(payload)
if action == "option":
    options.append((rest[0].encode(), 1, rest[1].encode()))
else:
    data = Path(rest[0]).read_bytes()
    inputs.append((0, b"../added", len(data), zlib.compress(data, wbits=-15)))
new = pack(*header, pack(machine) + pack_list(options) + pack_list(inputs), b"")
sys.stdout.buffer.write(MAGIC + struct.pack("<I", 2) + checksum(new) + new)
