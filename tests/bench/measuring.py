"""Timing a command, and printing figures as Markdown."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from memory import Peak


@dataclass
class Cost:
    wall: float
    cpu: float
    peak_mb: float
    output: bytes


def measure(command: list[str], cwd: Path, watch_memory: bool = False) -> Cost:
    """Without `watch_memory`, the peak is that of the largest single process."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        # Dropping this would let Python reap the child first.
        process = subprocess.Popen(command, cwd=cwd, stdout=output)
        with Peak(process.pid, watch_memory) as peak:
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
        process.returncode = status
        if status:
            sys.exit(f"failed with status {status}: {' '.join(command)[:300]}")
        output.seek(0)
        return Cost(wall, usage.ru_utime + usage.ru_stime, max(usage.ru_maxrss / 1024, peak.mb), output.read())


def median_times(commands: list[list[str]], rounds: int, cwd: Path) -> list[float]:
    """The commands take turns, so that a change in the machine's load falls on all of them."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, series in zip(commands, times, strict=True):
            series.append(measure(command, cwd).wall)
    return [median(series) for series in times]


def print_table(heading: list[str], rows: Iterable[list[str]]) -> None:
    for row in [heading, ["---", *["---:"] * (len(heading) - 1)], *rows]:
        print(f"| {' | '.join(row)} |")
    print()
