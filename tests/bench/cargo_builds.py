"""Compiles a Rust workload with cargo, and records the final link in place of running it."""

import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from clang_builds import CLANG
from corpus import RUST_TARGET, Description
from flavours import Flavour


@dataclass
class CargoWorkload:
    package: Path
    binary: str
    features: list[str] = field(default_factory=list)
    run: list[str] = field(default_factory=list)


def cargo_environment(flavour: Flavour) -> dict[str, str]:
    """No linker does full LTO on Rust, so rustc's own fat LTO stands in for it."""
    env = dict(os.environ)
    env["RUSTFLAGS"] = "-Clinker-plugin-lto" if flavour.lto == "thin" else ""
    env["CARGO_PROFILE_RELEASE_DEBUG"] = "2" if flavour.debug else "0"
    if flavour.lto == "full":
        env["CARGO_PROFILE_RELEASE_LTO"] = "fat"
    if flavour.for_size:
        env["CARGO_PROFILE_RELEASE_OPT_LEVEL"] = "z"
    return env


def cargo_options(workload: CargoWorkload, target_dir: Path, jobs: int) -> list[str]:
    options = ["-q", "--release", "--locked", f"--jobs={jobs}", f"--bin={workload.binary}"]
    options += [f"--features={feature}" for feature in workload.features]
    return [*options, f"--target={RUST_TARGET}", f"--target-dir={target_dir}"]


def compile_with_cargo(workload: CargoWorkload, flavour: Flavour, out: Path, jobs: int) -> Description:
    if flavour.with_profile:
        sys.exit(f"{out.parent.name} is written in Rust, and only C and C++ have the pgo flavour")
    out.mkdir(parents=True, exist_ok=True)
    record = out / "link-arguments"
    recorder = out / "record-link"
    recorder.write_text(
        f'#!/bin/sh\nprintf "%s\\n" "$@" > "{record}"\nwhile [ "$1" != -o ]; do shift; done\n: > "$2"\n'
    )
    recorder.chmod(0o755)
    cargo = ["cargo", "rustc", *cargo_options(workload, out / "target", jobs)]
    rustc_flags = [f"-Clinker={recorder}", "-Csave-temps"]
    subprocess.run([*cargo, "--", *rustc_flags], check=True, cwd=workload.package, env=cargo_environment(flavour))
    arguments = record.read_text().splitlines()
    del arguments[arguments.index("-o") : arguments.index("-o") + 2]
    arguments = [a for a in arguments if not a.startswith(("-fuse-ld", "-B"))]
    return {"link": [str(CLANG), *arguments], "run": workload.run}


def link_with_rustc_lto(workload: CargoWorkload, target_dir: Path, jobs: int) -> None:
    cargo = ["cargo", "build", *cargo_options(workload, target_dir, jobs)]
    subprocess.run(cargo, check=True, cwd=workload.package, env=cargo_environment(Flavour("full")))
