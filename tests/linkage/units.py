"""Chooses a program's files: their languages, their flags, and where the link puts them."""

from dice import Dice
from model import Image, Language, Program, Unit

# Each file takes at most one flag of a row, with the row's probability.
CLANG_FLAGS = [
    (0.15, ["-g", "-g", "-gline-tables-only"]),
    (0.35, ["-ffast-math", "-ffast-math", "-ffinite-math-only", "-fno-math-errno", "-fno-math-errno"]),
    (0.25, ["-fno-builtin", "-ffreestanding"]),
    (0.25, ["-fvisibility=hidden", "-fvisibility=hidden", "-fvisibility=protected"]),
    (0.15, ["-fno-strict-aliasing", "-fwrapv", "-fno-delete-null-pointer-checks"]),
    (0.15, ["-ffunction-sections", "-fdata-sections", "-fno-plt"]),
    (0.15, ["-fstack-protector-strong", "-fno-omit-frame-pointer", "-fno-inline", "-march=x86-64-v2"]),
]


def choose_units(dice: Dice) -> Program:
    has_library = dice.chance(0.35)
    is_pie = dice.chance(0.75)
    languages = dice.choice([[Language.C], [Language.C, Language.C, Language.CXX], [Language.C, Language.CXX]])
    images = [Image.EXECUTABLE] * dice.randint(4, 5)
    if has_library:
        images = [Image.EXECUTABLE] * dice.randint(1, 2) + [Image.LIBRARY] * dice.choice([2, 3, 3])
    # The first file of an image is C or C++ and outside the archive, so that it can hold whatever must be somewhere.
    others = [number for number, image in enumerate(images) if image in images[:number]]
    rust = dice.choice(others) if dice.chance(0.25) else None
    has_archive = dice.chance(0.35)
    # Many faults need a symbol that the bitcode uses and does not define.
    native = dice.randrange(len(images)) if dice.chance(0.7) else None
    units = []
    for number, image in enumerate(images):
        language = Language.RUST if number == rust else dice.choice(languages)
        flags = rustc_flags(dice) if number == rust else clang_flags(dice, language, image, is_pie)
        lto = None if number == native else dice.weighted({"thin": 5, "full": 5, None: 1})
        in_archive = has_archive and number in others and dice.chance(0.6)
        units.append(Unit(number, language, image, flags, lto, in_archive))
    if not any(unit.lto for unit in units):
        units[0].lto = "thin"
    for image in dict.fromkeys(images):
        positions = [number for number in range(len(units)) if images[number] == image]
        shuffled = dice.sample([units[number] for number in positions], len(positions))
        for number, unit in zip(positions, shuffled, strict=True):
            unit.number = number
            units[number] = unit
    return Program(units, is_pie, {image: [] for image in Image if image in images})


def rustc_flags(dice: Dice) -> list[str]:
    flags = [f"-Copt-level={dice.choice('01223s')}"]
    if dice.chance(0.15):
        flags.append("-g")
    return flags


def clang_flags(dice: Dice, language: Language, image: Image, is_pie: bool) -> list[str]:
    flags = [dice.weighted({"-O0": 1.5, "-O1": 1.5, "-O2": 5, "-O3": 1, "-Os": 1, "-Oz": 0.3})]
    for probability, row in CLANG_FLAGS:
        if dice.favours(row[0], probability):
            flags.append(dice.choice(row))
    has_exceptions = dice.chance(0.9 if language == Language.CXX else 0.3)
    flags.append("-fexceptions" if has_exceptions else "-fno-exceptions")
    # pthread_exit unwinds through every frame, and freestanding code has no tables unless it asks.
    flags.append("-fasynchronous-unwind-tables")
    if language == Language.C and dice.chance(0.4):
        flags.append("-fcommon")
    if image == Image.EXECUTABLE:
        flags.append(dice.choice(["-fPIE", "-fPIE", "-fPIC"] if is_pie else ["-fno-pic", "-fno-pic", "-fPIE"]))
        return flags
    flags.append("-fPIC")
    if dice.chance(0.4):
        flags.append(dice.choice(["-fsemantic-interposition", "-fno-semantic-interposition"]))
    return flags
