"""The source of every choice that the generator makes.

A fault usually needs several rare things at once. So each program favours some features and lacks others, which is
known as swarm testing.
"""

from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice(Random):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.emphases: dict[object, float] = {}

    def emphasis(self, feature: object) -> float:
        """Returns the factor by which this program has more of a feature than usual."""
        if feature not in self.emphases:
            self.emphases[feature] = self.choice([0.1, 1, 1, 4])
        return self.emphases[feature]

    def favours(self, feature: str, probability: float) -> bool:
        odds = probability / (1 - probability) * self.emphasis(feature)
        return self.chance(odds / (1 + odds))

    def favourite(self, weights: dict[T, float]) -> T:
        return self.weighted({feature: weight * self.emphasis(feature) for feature, weight in weights.items()})

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: dict[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def recent(self, items: list[T]) -> T:
        """Favours the end of the list, which makes call chains deep."""
        return self.choice(items[-4:] if self.chance(0.4) else items)
