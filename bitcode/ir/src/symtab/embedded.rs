//! The symbol table that LLVM stores beside the IR.
//!
//! It is consulted only for what the global records cannot tell: the symbols of module-level assembly, which
//! LLVM found with a real assembler, and the dependent libraries, which otherwise lie in metadata.

use super::{State, Symbol};

/// The layout below has held from LLVM 13 on. LLVM 23's version 4 changed only a part that is not read here.
const FIRST_VERSION: usize = 3;
const HEADER_WORDS: usize = 19;
const MODULES_AT: usize = 3;
const SYMBOLS_AT: usize = 7;
const EXTRAS_AT: usize = 9;
const LIBRARIES_AT: usize = 17;
const SYMBOL_WORDS: usize = 6;

const UNDEFINED: usize = 1 << 3;
const WEAK: usize = 1 << 4;
const COMMON: usize = 1 << 5;
const GLOBAL: usize = 1 << 10;
const FORMAT_SPECIFIC: usize = 1 << 11;

pub(super) struct Table<'data> {
    bytes: &'data [u8],
    strings: &'data [u8],
}

fn word(bytes: &[u8], index: usize) -> usize {
    u32::from_le_bytes(bytes.as_chunks().0[index]) as usize
}

impl<'data> Table<'data> {
    /// Takes a later version too, if its header and its symbols have kept their sizes.
    pub fn new(bytes: &'data [u8], strings: &'data [u8]) -> Option<Self> {
        let is_known = bytes.len() >= HEADER_WORDS * 4
            && word(bytes, 0) >= FIRST_VERSION
            && word(bytes, MODULES_AT) == HEADER_WORDS * 4
            && word(bytes, EXTRAS_AT) == word(bytes, SYMBOLS_AT) + word(bytes, SYMBOLS_AT + 1) * SYMBOL_WORDS * 4;
        is_known.then_some(Self { bytes, strings })
    }

    fn entries(&self, header_index: usize, words: usize) -> impl Iterator<Item = &'data [u8]> {
        let start = self.bytes.get(word(self.bytes, header_index)..).unwrap_or_default();
        start.chunks_exact(words * 4).take(word(self.bytes, header_index + 1))
    }

    fn string(&self, entry: &[u8]) -> Option<&'data [u8]> {
        self.strings.get(word(entry, 0)..)?.get(..word(entry, 1))
    }

    pub fn dependent_libraries(&self) -> Vec<&'data [u8]> {
        self.entries(LIBRARIES_AT, 2).filter_map(|entry| self.string(entry)).collect()
    }

    /// Each symbol, and whether it is local.
    pub fn assembly_symbols(&self) -> impl Iterator<Item = (Symbol<'data>, bool)> {
        self.entries(SYMBOLS_AT, SYMBOL_WORDS).filter_map(|entry| {
            let has_ir_name = word(entry, 3) != 0;
            let flags = word(entry, 5);
            if has_ir_name || flags & FORMAT_SPECIFIC != 0 {
                return None;
            }
            let state = match flags {
                _ if flags & UNDEFINED != 0 => State::Undefined,
                _ if flags & COMMON != 0 => State::Common,
                _ => State::Defined,
            };
            Some((Symbol::of_assembly(self.string(entry)?.into(), state, flags & WEAK != 0), flags & GLOBAL == 0))
        })
    }
}
