#!/usr/bin/env python3
"""llvm-as or llvm-dis, by the name that it is run under, on the C API of the libLLVM that INGOT_LLVM names.

conda-forge's clang comes with the library but not with the tools. Both verify the module, and fail on any fault.
"""

import argparse
import ctypes
import os
import sys
from pathlib import Path

RETURN_STATUS = 2


def convert(source: bytes, name: str, to_text: bool) -> bytes:
    llvm = ctypes.CDLL(os.environ["INGOT_LLVM"])
    for function in (
        llvm.LLVMContextCreate,
        llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy,
        llvm.LLVMPrintModuleToString,
        llvm.LLVMWriteBitcodeToMemoryBuffer,
        llvm.LLVMGetBufferStart,
    ):
        function.restype = ctypes.c_void_p
    # By default LLVM drops broken debug info with a warning.
    llvm.LLVMParseCommandLineOptions(2, (ctypes.c_char_p * 2)(b"", b"-disable-auto-upgrade-debug-info"), b"")
    context = ctypes.c_void_p(llvm.LLVMContextCreate())
    buffer = llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(source, ctypes.c_size_t(len(source)), name.encode())
    module = ctypes.c_void_p()
    message = ctypes.c_char_p()
    failed = llvm.LLVMParseIRInContext(context, ctypes.c_void_p(buffer), ctypes.byref(module), ctypes.byref(message))
    if failed or llvm.LLVMVerifyModule(module, RETURN_STATUS, ctypes.byref(message)):
        sys.exit(f"{name}: {(message.value or b'').decode(errors='replace')}")
    if to_text:
        return ctypes.string_at(llvm.LLVMPrintModuleToString(module))
    written = ctypes.c_void_p(llvm.LLVMWriteBitcodeToMemoryBuffer(module))
    return ctypes.string_at(llvm.LLVMGetBufferStart(written), llvm.LLVMGetBufferSize(written))


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("input", nargs="?", default="-")
    parser.add_argument("-o", dest="output")
    arguments = parser.parse_args()
    to_text = "llvm-as" not in Path(sys.argv[0]).name
    is_piped = arguments.input == "-"
    source = sys.stdin.buffer.read() if is_piped else Path(arguments.input).read_bytes()
    result = convert(source, "<stdin>" if is_piped else arguments.input, to_text)
    output = arguments.output or ("-" if is_piped else Path(arguments.input).with_suffix(".ll" if to_text else ".bc"))
    if output == "-":
        sys.stdout.buffer.write(result)
    else:
        Path(output).write_bytes(result)


if __name__ == "__main__":
    main()
