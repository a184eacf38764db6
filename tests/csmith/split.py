"""Cuts a Csmith program into several files, so that its calls and its globals cross between them."""

import re
from dataclasses import dataclass
from random import Random

HEADER = "program.h"
NAME = re.compile(r"\b(?:g|func)_\d+\b")
COMMENT = re.compile(r"/\*.*?\*/", re.S)
PARTS = re.compile(r"/\* --- (?:GLOBAL VARIABLES|FORWARD DECLARATIONS|FUNCTIONS) --- \*/")
FUNCTION_RULE = re.compile(r"/\* -{20,} \*/")


@dataclass
class Definition:
    """A global or a function, without its `static`."""

    name: str
    declaration: str
    text: str


def parse(code: str, declaration_end: str) -> Definition:
    text = code.removeprefix("static ")
    return Definition(NAME.findall(text)[0], text.partition(declaration_end)[0], text)


def split(program: str, file_count: int, random: Random) -> dict[str, str]:
    """Returns each file's name and text. `main` is in the first C file."""
    types, variables, _, functions = PARTS.split(program)
    parts = [COMMENT.sub("", part).strip() for part in FUNCTION_RULE.split(functions)]
    *bodies, main = [part for part in parts if part]
    definitions = [parse(line, " = ") for line in COMMENT.sub("", variables).splitlines() if line.strip()]
    definitions += [parse(body, "\n") for body in bodies]

    home = {definition.name: random.randrange(file_count) for definition in definitions}
    shared = {name for name in NAME.findall(main) if home[name] != 0}
    for definition in definitions:
        shared.update(name for name in NAME.findall(definition.text) if home[name] != home[definition.name])

    header = [types]
    declarations: list[list[str]] = [[f'#include "{HEADER}"'] for _ in range(file_count)]
    code: list[list[str]] = [[] for _ in range(file_count)]
    for definition in definitions:
        file = home[definition.name]
        # Some of what only its own file uses stays static, so that the link has local symbols too.
        if definition.name in shared or random.random() < 0.5:
            header.append(f"extern {definition.declaration};")
            code[file].append(definition.text)
        else:
            declarations[file].append(f"static {definition.declaration};")
            code[file].append(f"static {definition.text}")
    code[0].append(main)

    files = {HEADER: header} | {f"part{file}.c": declarations[file] + code[file] for file in range(file_count)}
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}
