"""Everyday Python: calls, objects, generators, dictionaries, strings, regular expressions, floats and big integers."""

import json
import re
from collections.abc import Iterator


class Tree:
    def __init__(self, depth: int) -> None:
        self.depth = depth
        self.children = [Tree(depth - 1) for _ in range(2 if depth else 0)]

    def walk(self) -> Iterator[int]:
        yield self.depth
        for child in self.children:
            yield from child.walk()


def queens(size: int, placed: tuple[int, ...]) -> int:
    if len(placed) == size:
        return 1
    count = 0
    for column in range(size):
        if all(abs(column - other) not in (0, len(placed) - row) for row, other in enumerate(placed)):
            count += queens(size, (*placed, column))
    return count


def common_words(seed: int) -> list[tuple[str, int]]:
    text = " ".join(f"w{(i * i + seed) % 997:x}" for i in range(6000))
    counts: dict[str, int] = {}
    for word in re.findall(r"w([0-9a-f]+)\b", text):
        counts[word] = counts.get(word, 0) + 1
    copy: dict[str, int] = json.loads(json.dumps(counts))
    return sorted(copy.items(), key=lambda item: (-item[1], item[0]))[:3]


def orbit(steps: int) -> float:
    position = 1 + 0j
    velocity = 1j
    for _ in range(steps):
        velocity -= 0.01 * position / abs(position) ** 3
        position += 0.01 * velocity
    return position.real


def main(rounds: int) -> None:
    checksum = 0
    for seed in range(rounds):
        results = [sum(Tree(11).walk()), queens(7, ()), common_words(seed), orbit(10000), str(7 ** (4000 + seed))[:50]]
        checksum = (checksum * 31 + int.from_bytes(repr(results).encode())) % (2**61 - 1)
    print(f"{checksum:016x}")
