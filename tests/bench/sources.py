"""Fetches pinned sources from the registries, with their ordinary clients, into the corpus."""

import functools
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from corpus import CORPUS

SOURCES = CORPUS / "sources"
DEBIAN_RELEASE = "bookworm"


def crate(name: str, version: str) -> Path:
    """A private copy of the crate's sources."""
    copy = SOURCES / name
    if not copy.exists():
        subprocess.run(["cargo", "info", "-q", f"{name}@{version}"], check=True, cwd="/", stdout=subprocess.DEVNULL)
        home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
        shutil.copytree(next(home.glob(f"registry/src/*/{name}-{version}*")), copy)
    return copy


@functools.cache
def apt_with_sources() -> list[str]:
    """An apt-get that knows the source packages of the system's mirror, and leaves the system's state alone."""
    query = ["apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) main"]
    mirrors = subprocess.check_output([*query, "Origin: Debian", f"Codename: {DEBIAN_RELEASE}"], text=True)
    if not mirrors:
        sys.exit(f"apt knows no mirror of Debian {DEBIAN_RELEASE}: run `apt-get update` on such a system")
    state = SOURCES / ".apt"
    for folder in ("lists/partial", "parts"):
        (state / folder).mkdir(parents=True, exist_ok=True)
    (state / "sources.list").write_text(mirrors.splitlines()[0] + "\n")
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "parts",
        "Dir::State::Lists": state / "lists",
        "Dir::Cache": state,
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    subprocess.run([*apt, "update"], check=True, stdout=sys.stderr)
    return apt


def debian(name: str, version: str) -> Path:
    """The upstream sources of a Debian source package. Debian's patches change within a release, so they stay out."""
    root = SOURCES / f"{name}-{version}"
    if root.exists():
        return root
    apt = apt_with_sources()
    with tempfile.TemporaryDirectory(dir=SOURCES) as folder:
        scratch = Path(folder)
        download = [*apt, "source", "--only-source", "--download-only", name]
        subprocess.run(download, check=True, cwd=scratch, stdout=sys.stderr)
        tarballs = list(scratch.glob(f"{name}_{version}.orig.tar.*[z2]"))
        if not tarballs:
            sys.exit(f"Debian {DEBIAN_RELEASE} no longer has version {version} of {name}: pin the one that it has")
        unpacked = scratch / "unpacked"
        unpacked.mkdir()
        subprocess.run(["tar", "xf", tarballs[0], "--no-same-owner", "-C", unpacked], check=True)
        entries = list(unpacked.iterdir())
        top = entries[0] if len(entries) == 1 else unpacked
        top.rename(root)
    return root
