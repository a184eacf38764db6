#!/usr/bin/env python3
"""llvm-offload-binary, with which clang packs device code, on the libLLVM that INGOT_LLVM names.

conda-forge's clang lacks the tool. The C API lacks its writer too, so this calls the C++ one, with the layout of 23.1.
"""

import argparse
import ctypes
import os
import struct
from pathlib import Path

WRITE = "_ZN4llvm6object13OffloadBinary5writeENS_8ArrayRefINS1_15OffloadingImageEEE"
LANGUAGES = {"openmp": 1, "cuda": 2, "hip": 4}
OBJECT = 1
BITCODE = 2


def pack(descriptions: list[str]) -> bytes:
    llvm = ctypes.CDLL(os.environ["INGOT_LLVM"])
    make_buffer = llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy
    make_buffer.restype = ctypes.c_void_p
    alive = []

    def address_of(data: bytes) -> int:
        alive.append(ctypes.create_string_buffer(data))
        return ctypes.addressof(alive[-1])

    def string_ref(text: str) -> bytes:
        return struct.pack("QQ", address_of(text.encode()), len(text))

    images = b""
    for description in descriptions:
        fields = dict(field.split("=", 1) for field in description.split(","))
        contents = Path(fields.pop("file")).read_bytes()
        kind = BITCODE if contents.startswith(b"BC") else OBJECT
        language = LANGUAGES[fields.pop("kind")]
        texts = address_of(b"".join(string_ref(key) + string_ref(value) for key, value in fields.items()))
        buffer = make_buffer(contents, ctypes.c_size_t(len(contents)), b"")
        images += struct.pack("HH28xQIIQ", kind, language, texts, len(fields), len(fields), buffer)
    result = (ctypes.c_size_t * 4)()
    llvm[WRITE](result, ctypes.c_void_p(address_of(images)), ctypes.c_size_t(len(descriptions)))
    return ctypes.string_at(result[0], result[1])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--image", action="append", required=True)
    arguments = parser.parse_args()
    arguments.output.write_bytes(pack(arguments.image))


if __name__ == "__main__":
    main()
