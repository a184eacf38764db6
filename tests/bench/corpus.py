"""Where the compiled workloads live, and the workload.json that describes each."""

import json
import os
import sys
from pathlib import Path
from typing import NotRequired, TypedDict

CORPUS = Path(os.environ.get("CORPUS", Path.home() / ".cache/lto-corpus"))
RUST_TARGET = "x86_64-unknown-linux-gnu"
# ripgrep as rustc's own -Clto=fat links it: a size to compare with, not a workload.
RUSTC_FAT_TARGET_DIR = CORPUS / "ripgrep/rustc-fat/target"
RUSTC_FAT_PROGRAM = RUSTC_FAT_TARGET_DIR / RUST_TARGET / "release/rg"


class Description(TypedDict):
    link: list[str]
    run: list[str]
    compile: NotRequired[dict[str, list[str]]]


def is_built(folder: Path) -> bool:
    return (folder / "workload.json").exists()


def read_description(folder: Path) -> Description:
    if not is_built(folder):
        sys.exit(f"{folder} is not built: run `tests/bench/build {folder.parent.name}:{folder.name}`")
    description: Description = json.loads((folder / "workload.json").read_text())
    return description


def folder_of(workload: str) -> Path:
    """The folder of WORKLOAD[:FLAVOUR]."""
    name, _, flavour = workload.partition(":")
    return CORPUS / name / (flavour or "thin")
