"""Source text that is the same in every program: declarations in place of headers, and own library functions."""

from dice import Dice
from model import Image, Language, Program, Unit

PRELUDE = """\
typedef unsigned long u64;
typedef u64 (*callback)(u64);
#define EXPORT __attribute__((visibility("default")))
int printf(const char *, ...);
int *__errno_location(void) __attribute__((const));
int pthread_create(u64 *, const void *, void *(*)(void *), void *), pthread_join(u64, void **);
void pthread_exit(void *) __attribute__((noreturn));
double strtod(const char *, char **), sqrt(double), log(double), log1p(double), acosh(double);
EXPORT void *malloc(u64), *calloc(u64, u64), *realloc(void *, u64), free(void *), *allocate(u64);
EXPORT void *memcpy(void *, const void *, u64), *memset(void *, int, u64);
EXPORT int memcmp(const void *, const void *, u64), bcmp(const void *, const void *, u64);
EXPORT int compare_bytes(const void *, const void *, u64);
EXPORT u64 strlen(const char *);
EXPORT void throw_value(u64);
__attribute__((visibility("hidden"))) u64 mix(u64, u64);
static volatile u64 zero;
static u64 spare;
static u64 identity(u64 x) { return x; }
struct Cleanup { u64 *cell, value; };
static void clean_up(struct Cleanup *c) { *c->cell = *c->cell * 33 + c->value; }
"""

CXX_PRELUDE = """\
struct Guard { Cleanup cleanup; ~Guard() { clean_up(&cleanup); } };
struct Base { virtual u64 get(u64 x) { return x + 1; } virtual ~Base() {} };
template <int N> struct Derived : Base { u64 get(u64 x) override { return x * N; } };
template <int N> u64 tally(u64 x) { static u64 total = N; return total += x; }
"""

RUST_PRELUDE = """\
#![no_std]
#![allow(warnings, arithmetic_overflow)]
static mut spare: u64 = 0;
unsafe extern "C" { fn mix(h: u64, x: u64) -> u64; }
"""

# The C library uses it too, for threads and exceptions. Small blocks are reused, so `free` has effects that matter.
ALLOCATOR = """\
static u64 arena[1 << 23] __attribute__((aligned(16))), arena_used, *free_list;
static u64 *take(u64 size) {
  u64 *block = free_list, words = size <= 32 ? 4 : (size + 15) / 16 * 2;
  if (block && words == 4) { free_list = (u64 *)block[-2]; return block; }
  block = arena + arena_used + 2;
  arena_used += words + 2;
  block[-1] = words;
  return block;
}
void *malloc(u64 size) { return take(size); }
void free(void *p) {
  u64 *block = (u64 *)p;
  if (p && block[-1] == 4) { block[-2] = (u64)free_list; free_list = block; }
}
void *calloc(u64 count, u64 size) { return memset(take(count * size), 0, count * size); }
void *realloc(void *p, u64 size) {
  u64 old = p ? ((u64 *)p)[-1] * 8 : 0;
  return size <= old ? p : p ? memcpy(take(size), p, old) : take(size);
}"""

COMPARE = """(const void *a, const void *b, u64 n) {
  const unsigned char *x = (const unsigned char *)a, *y = (const unsigned char *)b;
  for (; n; n--, x++, y++) if (*x != *y) return *x - *y;
  return 0;
}"""

# Only for files without builtins: elsewhere the compiler turns each of these loops into a call of the function itself.
STRING_FUNCTIONS = {
    "memcmp": f"int memcmp{COMPARE}",
    "bcmp": f"int bcmp{COMPARE}",
    "strlen": "u64 strlen(const char *s) { u64 n = 0; while (s[n]) n++; return n; }",
    "memset": "void *memset(void *p, int c, u64 n) { while (n--) ((char *)p)[n] = c; return p; }",
    "memcpy": "void *memcpy(void *p, const void *q, u64 n) { while (n--) ((char *)p)[n] = ((char *)q)[n]; return p; }",
}


def provide(program: Program, unit: Unit, name: str, text: str) -> None:
    program.providers[name] = unit
    unit.support[name] = text


def add_library_functions(dice: Dice, program: Program) -> None:
    units = [unit for unit in program.units if not unit.is_rust]
    # Calls of `mix` keep each file's compiler from using what it knows. Inlining them leaves that to the link.
    for image in program.link_flags:
        weights = {unit: 1 if unit.lto and "-O0" not in unit.flags else 0.01 for unit in units if unit.image == image}
        dice.weighted(weights).support["mix"] = "u64 mix(u64 h, u64 x) { return h * 31 + x; }"
    if dice.chance(0.35):
        provide(program, dice.choice([unit for unit in units if unit.image == Image.EXECUTABLE]), "malloc", ALLOCATOR)
    users = [unit for unit in units if unit is not program.providers.get("malloc")]
    if users:
        attribute = "__attribute__((noinline)) " if dice.chance(0.7) else ""
        provide(program, dice.choice(users), "allocate", attribute + "void *allocate(u64 n) { return malloc(n); }")
    bare = [unit for unit in units if "-fno-builtin" in unit.flags or "-ffreestanding" in unit.flags]
    if bare and dice.chance(0.5):
        home = dice.choice(bare)
        functions = {"compare_bytes": f"int compare_bytes{COMPARE}"}
        functions.update(dice.sample(list(STRING_FUNCTIONS.items()), 2))
        for name in dice.sample(list(functions), len(functions)):
            provide(program, home, name, functions[name])
    throwers = [unit for unit in units if unit.language == Language.CXX and unit.has_exceptions]
    if throwers:
        provide(program, dice.choice(throwers), "throw_value", "void throw_value(u64 x) { throw Error{x}; }")
