//! The symbols of any object file in one form, with the letters of `llvm-nm`.

mod bitcode;
mod native;

use ingot_bitcode::symtab::{Listing, is_bitcode};
use ingot_diagnostics::{Diagnostic, Result};
use object::FileKind;
use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Bitcode,
    MachO,
    Other,
}

pub struct Symbols<'a> {
    pub family: Family,
    pub is_64_bit: bool,
    pub list: Vec<Symbol<'a>>,
}

#[derive(Default)]
pub struct Symbol<'a> {
    pub name: Cow<'a, [u8]>,
    /// `@VERSION` or `@@VERSION`, for a dynamic symbol.
    pub version: Vec<u8>,
    pub letter: u8,
    pub value: u64,
    pub size: u64,
    pub defined: bool,
    pub global: bool,
    pub weak: bool,
    /// It names a file, a section or the like, not a part of the program.
    pub special: bool,
    /// ELF's names for its type and section.
    pub type_name: &'static str,
    pub section: &'a [u8],
}

impl<'a> Symbols<'a> {
    /// Returns `None` for a file that is no object.
    pub fn read(bytes: &'a [u8], dynamic: bool, name: impl Fn() -> String) -> Result<Option<Self>> {
        let symbols = if is_bitcode(bytes) {
            Listing::read(bytes).map(|listing| Some(bitcode::symbols(listing))).map_err(|error| error.to_string())
        } else {
            native::symbols(bytes, dynamic).map_err(|error| format!("the object is damaged: {error}"))
        };
        symbols.map_err(|error| Diagnostic::new(format!("{}: {error}", name())).remedy("compile it again").into())
    }

    /// The names for which a linker would load this file from an archive.
    pub fn index_names(&self) -> impl Iterator<Item = &[u8]> {
        self.list.iter().filter(|symbol| symbol.defined && symbol.global && !symbol.special).map(|symbol| &*symbol.name)
    }

    /// Whether `gcc -flto` wrote it, with no machine code.
    pub fn is_gcc_ir(&self) -> bool {
        self.index_names().any(|name| name == b"__gnu_lto_slim")
    }
}

pub fn is_for_darwin(bytes: &[u8]) -> bool {
    matches!(FileKind::parse(bytes), Ok(FileKind::MachO32 | FileKind::MachO64))
        || is_bitcode(bytes) && Listing::read(bytes).is_ok_and(|listing| bitcode::is_for_darwin(&listing))
}

/// Global symbols have capitals.
fn cased(letter: u8, global: bool) -> u8 {
    if global { letter.to_ascii_uppercase() } else { letter }
}
