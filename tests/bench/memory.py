"""The peak memory of a process together with all that it starts, such as the workers that run libLLVM."""

import os
import threading
from pathlib import Path

INTERVAL_S = 0.05


def family(pid: int) -> list[int]:
    children = [int(word) for path in Path(f"/proc/{pid}/task").glob("*/children") for word in path.read_text().split()]
    return [pid, *(member for child in children for member in family(child))]


def resident_mb(pid: int) -> float:
    """Mapped files count once, by the process that has most of them, since all map the same libLLVM."""
    own = 0
    mapped = 0
    for member in family(pid):
        _, resident, shared, *_ = map(int, Path(f"/proc/{member}/statm").read_text().split())
        own += resident - shared
        mapped = max(mapped, shared)
    return (own + mapped) * os.sysconf("SC_PAGE_SIZE") / 2**20


class Peak:
    """Samples while its `with` block runs."""

    def __init__(self, pid: int, is_wanted: bool) -> None:
        self.mb = 0.0
        self.pid = pid
        self.is_wanted = is_wanted
        self.done = threading.Event()

    def __enter__(self) -> "Peak":
        if self.is_wanted:
            threading.Thread(target=self.sample, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.done.set()

    def sample(self) -> None:
        while not self.done.wait(INTERVAL_S):
            try:
                self.mb = max(self.mb, resident_mb(self.pid))
            except (FileNotFoundError, ProcessLookupError):
                # A process has ended meanwhile.
                continue
