#!/usr/bin/env python3
"""Runs a command on seeded damaged copies of a file. Each run must succeed or report an error, within caps on memory
and time. The first copy is whole and must succeed, and some damage must be noticed.

usage: damage.py ORIGINAL COPY COMMAND...

ROUNDS and SEED in the environment make a longer or another search. After a failure, COPY is the input that caused it.
"""

import os
import random
import re
import resource
import subprocess
import sys
from pathlib import Path

ADDRESS_SPACE = 6 << 30
SECONDS = 60
EDGE_BYTES = [0, 1, 2, 8, 0x39, 0x7F, 0x80, 0xFF]
EDGE_WORDS = [b"", b"{", b"}", b"(", b")", b'"', b"*", b"[", b"\\", b"0", b"-1", b"9" * 30, b"\xff", b"\0", b"/*"]


def damage_binary(data, places, chance):
    data = bytearray(data)
    for at in chance.sample(places, chance.randint(1, 3)):
        data[at] = chance.choice([*EDGE_BYTES, data[at] ^ 1 << chance.randrange(8), chance.randrange(256)])
    return data


def damage_text(data, chance):
    words = re.findall(rb"\w+|.", data, re.DOTALL)
    for _ in range(chance.randint(1, 2)):
        words[chance.randrange(len(words))] = chance.choice(chance.choice([words, EDGE_WORDS]))
    return b"".join(words)


def main():
    original, copy, *command = sys.argv[1:]
    data = Path(original).read_bytes()
    # Padding is most of some files, and damage to it shows nothing.
    places = [at for at in range(len(data)) if any(data[max(at - 4, 0) : at + 4])]
    chance = random.Random(int(os.environ.get("SEED", 1)))
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    statuses = set()
    for number in range(int(os.environ.get("ROUNDS", 80))):
        if number == 0:
            damaged = data
        elif number % 10 == 0:
            damaged = data[: chance.choice(places)]
        elif 0 in data:
            damaged = damage_binary(data, places, chance)
        else:
            damaged = damage_text(data, chance)
        Path(copy).write_bytes(damaged)
        run = subprocess.run(command, capture_output=True, timeout=SECONDS)
        is_error = run.returncode == 1 and b"ingot: error" in run.stderr and number > 0
        if run.returncode and not is_error:
            sys.exit(f"round {number}: status {run.returncode}\n{run.stderr.decode(errors='replace')}")
        statuses.add(run.returncode)
    if statuses != {0, 1}:
        sys.exit("no damage was noticed")


main()
