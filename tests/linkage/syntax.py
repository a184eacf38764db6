"""The few places where a function's body is spelled differently in C and in Rust."""

from model import Variable


class CSyntax:
    null = "(u64 *)0"
    opaque_zero = "zero"

    def number(self, value: int) -> str:
        return f"{value}ul"

    def local(self, name: str, value: str) -> str:
        return f"u64 {name} = {value};"

    def address(self, place: str) -> str:
        return f"&{place}"

    def element(self, variable: Variable, index: str) -> str:
        return f"{variable.name}[{index}]"


class RustSyntax(CSyntax):
    null = "(0 as *mut u64)"
    opaque_zero = "core::hint::black_box(0u64)"

    def number(self, value: int) -> str:
        return f"{value}u64"

    def local(self, name: str, value: str) -> str:
        return f"let mut {name}: u64 = {value};"

    def address(self, place: str) -> str:
        return f"&raw mut {place}"

    def element(self, variable: Variable, index: str) -> str:
        # Indexing would need the panic machinery, which is not linked.
        return f"(*((&raw const {variable.name}) as *mut u64).wrapping_add({index} as usize))"
