"""The ways in which a workload can be compiled."""

import sys
from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Flavour:
    lto: Literal["thin", "full"] | None
    for_size: bool = False
    with_profile: bool = False
    debug: bool = False


FLAVOURS = {
    "thin": Flavour("thin"),
    "full": Flavour("full"),
    "native": Flavour(None),
    "pgo": Flavour("thin", with_profile=True),
    "oz": Flavour("thin", for_size=True),
    "oz-full": Flavour("full", for_size=True),
}


def parse_flavour(name: str) -> Flavour:
    base = name.removesuffix("-g")
    if base not in FLAVOURS:
        sys.exit(f"unknown flavour {name}: choose from {' '.join(FLAVOURS)}, with or without -g")
    return replace(FLAVOURS[base], debug=base != name)
