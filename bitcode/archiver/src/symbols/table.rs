//! The form that the symbols of every kind of file are brought into.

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

/// Global symbols have capitals.
pub fn cased(letter: u8, global: bool) -> u8 {
    if global { letter.to_ascii_uppercase() } else { letter }
}
