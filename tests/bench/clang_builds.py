"""Compiles a C or C++ workload into a main object and an archive."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from corpus import Description
from flavours import Flavour

PROGRAMS = Path(__file__).resolve().parent / "programs"
CLANG = Path(os.environ.get("BENCH_CLANG", "clang-22"))
CLANGXX = CLANG.with_name(CLANG.name.replace("clang", "clang++"))


@dataclass
class ClangWorkload:
    main: str
    library: list[Path]
    flags: list[str]
    run: list[str] = field(default_factory=list)
    link_flags: list[str] = field(default_factory=list)


def is_stale(target: Path, source: Path) -> bool:
    return not target.exists() or target.stat().st_mtime < source.stat().st_mtime


def compile_objects(
    workload: ClangWorkload, flavour: Flavour, profile_flags: list[str], out: Path, jobs: int
) -> Description:
    driver = str(CLANG if workload.main.endswith(".c") else CLANGXX)
    optimization = ["-Oz" if flavour.for_size else "-O2", *profile_flags]
    if flavour.lto:
        optimization.append(f"-flto={flavour.lto}")
    debug = ["-g"] if flavour.debug else []
    base = [driver, *optimization, "-w", "-ffunction-sections", "-fdata-sections", *debug, *workload.flags]
    sources = [PROGRAMS / workload.main, *workload.library]
    objects = [out / f"{i:03}-{source.stem}.o" for i, source in enumerate(sources)]
    commands = {str(s): [*base, "-c", str(s), "-o", str(o)] for s, o in zip(sources, objects, strict=True)}
    stale = [commands[str(s)] for s, o in zip(sources, objects, strict=True) if is_stale(o, s)]
    out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(jobs) as pool:
        for result in pool.map(subprocess.run, stale):
            result.check_returncode()
    archive = out / "libworkload.a"
    archive.unlink(missing_ok=True)
    subprocess.run(["llvm-ar-22", "rcs", archive, *objects[1:]], check=True)
    link = [driver, *optimization, str(objects[0]), str(archive), "-lm", "-Wl,--gc-sections", *workload.link_flags]
    return {"link": link, "run": workload.run, "compile": commands}


def train(workload: ClangWorkload, flavour: Flavour, out: Path, jobs: int) -> Path:
    """Runs an instrumented build, and returns its profile."""
    folder = out / "instrumented"
    instrumented = compile_objects(workload, flavour, ["-fprofile-generate"], folder, jobs)
    program = folder / "program"
    subprocess.run([*instrumented["link"], f"--ld-path={shutil.which('ld.lld-22')}", "-o", program], check=True)
    raw = folder / "run.profraw"
    env = dict(os.environ, LLVM_PROFILE_FILE=str(raw))
    subprocess.run([program, *workload.run], check=True, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    profdata = subprocess.check_output([CLANG, "-print-prog-name=llvm-profdata"], text=True).strip()
    profile = out / "run.profdata"
    subprocess.run([profdata, "merge", raw, "-o", profile], check=True)
    return profile


def compile_with_clang(workload: ClangWorkload, flavour: Flavour, out: Path, jobs: int) -> Description:
    profile_flags = []
    if flavour.with_profile:
        profile_flags.append(f"-fprofile-use={train(workload, flavour, out, jobs)}")
        # Each object holds the profile that it was compiled with.
        for old in out.glob("*.o"):
            old.unlink()
    return compile_objects(workload, flavour, profile_flags, out, jobs)
