"""The programs whose run time `speed` measures.

The table is sorted by language, kind and name, and every third row is held out. That rule was applied once, before
anything was measured; a later row moves no mark. Never profile a program that is held out, or tune for it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import cpython
import libraries
from cargo_builds import CargoWorkload
from clang_builds import PROGRAMS, ClangWorkload

Recipe = Callable[[], ClangWorkload | CargoWorkload]


@dataclass(frozen=True)
class Program:
    name: str
    language: str
    kind: str
    recipe: Recipe
    # The driver's first argument, chosen so that a run takes about 0.4 s.
    rounds: int
    held_out: bool = False

    def workload(self) -> ClangWorkload | CargoWorkload:
        workload = self.recipe()
        workload.run.insert(0, str(self.rounds))
        return workload


def rust(name: str) -> Recipe:
    """Each Rust driver is a binary of one package, and has a feature of its name that brings its crates."""
    return partial(CargoWorkload, PROGRAMS / "rust", name, [name])


SUITE = [
    Program("bzip2", "C", "codec", libraries.bzip2, 18),
    Program("avl", "C", "containers", libraries.avl, 75),
    Program("mbedtls", "C", "hashing", libraries.mbedtls, 57, held_out=True),
    Program("cpython", "C", "interpreter", cpython.cpython, 17),
    Program("mujs", "C", "interpreter", libraries.mujs, 43),
    Program("csparse", "C", "numeric", libraries.csparse, 19, held_out=True),
    Program("gsl-blas", "C", "numeric", libraries.gsl_blas, 120),
    Program("gsl-ode", "C", "numeric", libraries.gsl_ode, 36),
    Program("gsl-tridiag", "C", "numeric", libraries.gsl_tridiag, 87, held_out=True),
    Program("kissfft", "C", "numeric", libraries.kissfft, 1100),
    Program("speexdsp", "C", "numeric", libraries.speexdsp, 6400),
    Program("stb-resize", "C", "numeric", libraries.stb_resize, 62, held_out=True),
    Program("libyaml", "C", "parser", libraries.libyaml, 53),
    Program("tommath", "C", "recursion", libraries.tommath, 54),
    Program("clipper", "C++", "containers", libraries.clipper, 77, held_out=True),
    Program("jsoncpp", "C++", "containers", libraries.jsoncpp, 69),
    Program("minisat", "C++", "containers", libraries.minisat, 42),
    Program("muparser", "C++", "interpreter", libraries.muparser, 610, held_out=True),
    Program("soundtouch", "C++", "numeric", libraries.soundtouch, 440),
    Program("voro", "C++", "numeric", libraries.voro, 25),
    Program("box2d", "C++", "virtual dispatch", libraries.box2d, 650, held_out=True),
    Program("tinyxml2", "C++", "virtual dispatch", libraries.tinyxml2, 58),
    Program("miniz-oxide", "Rust", "codec", rust("miniz-oxide"), 24),
    Program("petgraph", "Rust", "containers", rust("petgraph"), 130, held_out=True),
    Program("sha3", "Rust", "hashing", rust("sha3"), 130),
    Program("ndarray", "Rust", "numeric", rust("ndarray"), 730),
    Program("rustfft", "Rust", "numeric", rust("rustfft"), 3100, held_out=True),
    Program("pulldown-cmark", "Rust", "parser", rust("pulldown-cmark"), 360),
    Program("serde-json", "Rust", "parser", rust("serde-json"), 440),
    Program("num-bigint", "Rust", "recursion", rust("num-bigint"), 120, held_out=True),
]
