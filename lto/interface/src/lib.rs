//! What a linker hands to link-time optimization, and what it gets back. The linkers, the passes and the driver all use
//! these types, so neither side depends on the other.

use ingot_bitcode::symtab::{Resolution, SymbolTable};

/// The bitcode of one link.
pub struct Request<'a> {
    /// The bitcode files that resolution chose, in command-line order.
    pub inputs: Vec<Input<'a>>,
    /// The output will have no debug sections, so there is no need to compile any.
    pub strip_debug: bool,
    /// Sections in which everything stays: those with `__start_` or `__stop_` users, and those that a script keeps.
    pub bounded_sections: &'a [&'a [u8]],
    /// One for each input, or none if no linker script sets any code apart.
    pub placements: &'a [Placement],
}

/// What a linker script needs optimization to preserve about one input.
#[derive(Hash)]
pub struct Placement {
    /// Inputs of different classes must not be compiled into one object.
    pub class: u32,
    /// The functions outside zone 0, sorted by name. Nothing may be inlined or merged from one zone into another.
    pub zones: Vec<(Vec<u8>, u32)>,
    /// The zone of the input's plain `.text`. A function in another is placed by the name of its own section.
    pub default_zone: u32,
}

/// A bitcode file, with what symbol resolution decided about it.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// The name for messages: `main.o` or `libfoo.a(bar.o)`.
    pub name: &'a str,
    /// The file that `table` was read from. By the time the passes see it, the driver may have put a copy in LLVM 22's
    /// dialect in its place.
    pub bytes: &'a [u8],
    pub table: &'a SymbolTable<'a>,
    /// One for each of `table.symbols`.
    pub resolutions: &'a [Resolution],
    /// One for each of `table.comdats`: whether this file's copy of the group is the one kept.
    pub comdats_kept: &'a [bool],
}

/// What the link produces, which decides the relocation model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputKind {
    Executable,
    PositionIndependentExecutable,
    SharedLibrary,
    /// An object for a later link, as `-r` writes.
    Relocatable,
}

/// A compiled partition.
pub struct Object {
    pub bytes: Vec<u8>,
    /// The inputs whose code it holds, as indices into [`Request::inputs`].
    pub inputs: Vec<usize>,
}
