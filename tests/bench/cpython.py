"""CPython as a workload: its own build configures it and generates sources, and ours compiles them."""

import shutil
import subprocess
from pathlib import Path

from clang_builds import CLANG, PROGRAMS, ClangWorkload
from sources import debian

# What its Makefile defines for single files.
STRINGS = {
    "ABIFLAGS": "",
    "EXEC_PREFIX": "/usr/local",
    "PLATFORM": "linux",
    "PLATLIBDIR": "lib",
    "PREFIX": "/usr/local",
    "PYTHONPATH": "",
    "SOABI": "cpython-311",
    "VERSION": "3.11",
    "VPATH": "",
}


def generate_sources(root: Path) -> None:
    if not (root / "Makefile").exists():
        subprocess.run(["./configure", "-q", f"CC={CLANG}"], check=True, cwd=root, stdout=subprocess.DEVNULL)
    # As in a cross build, the system's Python freezes the modules, which spares building an interpreter to do it.
    freezer = "python3.11 Programs/_freeze_module.py"
    make = ["make", "-s", "PYTHON_FOR_FREEZE=python3.11"]
    for variable in ("FREEZE_MODULE", "FREEZE_MODULE_BOOTSTRAP"):
        make += [f"{variable}={freezer}", f"{variable}_DEPS="]
    targets = ["Python/deepfreeze/deepfreeze.c", "Python/frozen_modules/getpath.h"]
    subprocess.run([*make, *targets], check=True, cwd=root, stdout=subprocess.DEVNULL)


def cpython() -> ClangWorkload:
    root = debian("python3.11", "3.11.2")
    generate_sources(root)
    listing = ["make", "-s", "--eval=list-objects: ; @echo $(LIBRARY_OBJS)", "list-objects"]
    objects = subprocess.check_output(listing, cwd=root, text=True).split()
    library = [(root / name).with_suffix(".c") for name in objects]
    flags = ["-std=c11", "-fwrapv", "-fvisibility=hidden", "-DNDEBUG", "-DPy_BUILD_CORE", "-DPy_BUILD_CORE_BUILTIN"]
    flags += [f"-I{root}", f"-I{root}/Include", f"-I{root}/Include/internal"]
    flags += [f'-D{name}="{value}"' for name, value in STRINGS.items()]
    shutil.copy(PROGRAMS / "c/cpython_work.py", root / "Lib")
    # The interpreter exports its API to extension modules.
    return ClangWorkload("c/cpython.c", library, flags, [str(root / "Lib")], ["-rdynamic"])
