"""Turns a file of the model into source text."""

from library import CXX_PRELUDE, PRELUDE, RUST_PRELUDE
from model import Binding, Definition, Function, Language, Promise, Symbol, Type, Unit, Variable

# Over 3,000 instructions, which ends a partition. They cost little: no pass touches them, and none needs machine code.
PADDING = """\
#define TIMES_8(x) x x x x x x x x
__attribute__((used, noinline, optnone)) static u64 padding(u64 x) {
TIMES_8(TIMES_8(TIMES_8(~~~~~x;)))
return x;
}"""


def render(unit: Unit) -> str:
    lines = render_rust(unit) if unit.is_rust else render_c(unit)
    return indent("\n".join(lines).splitlines())


def indent(lines: list[str]) -> str:
    text = ""
    depth = 0
    for line in lines:
        line = line.strip()
        level = depth - 1 if line.startswith("}") else depth
        text += "  " * level + line + "\n"
        depth += line.count("{") - line.count("}")
    return text


def render_c(unit: Unit) -> list[str]:
    symbols = dict.fromkeys([*unit.promises, *(definition.symbol for definition in unit.definitions)])
    lines = [c_declaration(unit, symbol) for symbol in symbols]
    lines += [text for name, text in unit.support.items() if name != "main"]
    for definition in unit.definitions:
        lines += c_definition(definition)
        if definition.is_padded:
            lines.append(PADDING)
    main = unit.support.get("main", "")
    if unit.language == Language.C:
        return [PRELUDE, *lines, main]
    # Each image has classes of its own: which copies of them a file keeps is its optimizer's choice.
    namespace = unit.image.name.lower()
    classes = ["struct EXPORT Error { u64 value; };", f"inline namespace {namespace} {{", CXX_PRELUDE, "}"]
    return ['extern "C" {', PRELUDE, "}", *classes, 'extern "C" {', *lines, main, "}"]


def c_declarator(symbol: Symbol, is_constant: bool = False) -> str:
    if isinstance(symbol, Function):
        parameters = ", ".join(f"{kind.value} a{number}" for number, kind in enumerate(symbol.parameters))
        return f"{symbol.result.value} {symbol.name}({parameters})"
    assert isinstance(symbol, Variable)
    storage = "__thread " if symbol.is_thread_local else ""
    qualifier = "const " if is_constant else ""
    bound = f"[{symbol.length}]" if symbol.length > 1 else ""
    return f"{storage}{qualifier}u64 {symbol.name}{bound}"


def with_attributes(attributes: list[str], text: str) -> str:
    return f"__attribute__(({', '.join(attributes)})) {text}" if attributes else text


def c_declaration(unit: Unit, symbol: Symbol) -> str:
    """Declares a symbol. The file's own variables are defined here too, before their uses."""
    own = symbol.definition_in(unit)
    if own and not own.in_assembly:
        return c_own_declaration(own)
    promise = unit.promises.get(symbol, Promise.NONE)
    is_variable = isinstance(symbol, Variable)
    attributes = [] if is_variable or promise == Promise.NONE else [promise.value]
    # Only some of the files that use a hidden symbol say that it is.
    if unit.number % 2 and any(d.visibility == "hidden" for d in symbol.definitions_in(unit.image)):
        attributes.append('visibility("hidden")')
    declarator = c_declarator(symbol, is_constant=is_variable and promise == Promise.CONST)
    return with_attributes(attributes, f"extern {declarator};")


def c_own_declaration(definition: Definition) -> str:
    attributes = list(definition.attributes)
    text = c_declarator(definition.symbol)
    prefix = "-fvisibility="
    implied = next((flag.removeprefix(prefix) for flag in definition.unit.flags if flag.startswith(prefix)), "default")
    if definition.binding == Binding.STATIC:
        text = f"static {text}"
    elif definition.visibility != implied:
        attributes.append(f'visibility("{definition.visibility}")')
    if definition.binding == Binding.WEAK:
        attributes.append("weak")
    if definition.alias_of:
        attributes.append(f'alias("{definition.alias_of.name}")')
        text = f"extern {text}"
    elif isinstance(definition.symbol, Variable) and definition.body:
        text += f" = {{{', '.join(definition.body)}}}"
    # C++ would mangle the name that an alias refers to.
    if definition.binding == Binding.STATIC and definition.symbol.has_other_name:
        declarator, equals, values = text.partition(" = ")
        text = f'{declarator} __asm__("{definition.symbol.name}"){equals}{values}'
    return with_attributes(attributes, f"{text};")


def c_definition(definition: Definition) -> list[str]:
    name = definition.symbol.name
    if definition.in_assembly:
        directives = [".text", f"{'.weak' if definition.binding == Binding.WEAK else '.globl'} {name}"]
        if definition.visibility != "default":
            directives.append(f".{definition.visibility} {name}")
        directives += [f".type {name}, @function", f"{name}: lea {definition.unit.number}(%rdi), %rax", "ret"]
        return [f'__asm__("{"; ".join(directives)}");']
    if isinstance(definition.symbol, Variable) or definition.alias_of:
        return []
    storage = "static " if definition.binding == Binding.STATIC else ""
    return [f"{storage}{c_declarator(definition.symbol)} {{", *definition.body, "}"]


def render_rust(unit: Unit) -> list[str]:
    lines = [RUST_PRELUDE, 'unsafe extern "C" {']
    for symbol, promise in unit.promises.items():
        if isinstance(symbol, Variable):
            kind = f"[u64; {symbol.length}]" if symbol.length > 1 else "u64"
            lines.append(f"static {'' if promise == Promise.CONST else 'mut '}{symbol.name}: {kind};")
        elif not symbol.definition_in(unit):
            lines.append(f"{rust_signature(symbol, promise)};")
    lines.append("}")
    for definition in unit.definitions:
        lines += [f"#[{attribute}]" for attribute in ["unsafe(no_mangle)", *definition.attributes]]
        lines += [f'pub unsafe extern "C" {rust_signature(definition.symbol, Promise.NONE)} {{', *definition.body, "}"]
    return lines


def rust_signature(function: Symbol, promise: Promise) -> str:
    assert isinstance(function, Function)
    names = {Type.VOID: "()", Type.WORD: "u64", Type.POINTER: "&mut u64" if promise == Promise.NONNULL else "*mut u64"}
    parameters = ", ".join(f"a{number}: {names[kind]}" for number, kind in enumerate(function.parameters))
    return f"fn {function.name}({parameters}) -> {names[function.result]}"
