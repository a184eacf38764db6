//! Where an object's sections are cut into atoms, and which atom an address of the object lies in.
//!
//! Code may move or drop an atom only if nothing depends on its distance from its neighbours. An object promises that
//! of its symbols with `MH_SUBSECTIONS_VIA_SYMBOLS`, and without the flag an ordinary section is one atom. Literals,
//! initializer pointers and frame records are cut by their contents instead.

use super::atom::{AtomId, Location};
use crate::bytes::Cursor;
use crate::input::{ObjectFile, Section};
use ingot_linker_common::ids::{Id, SectionId};
use ingot_linker_common::{ParseError, ParseResult};
use object::macho;

pub struct AtomMap {
    /// One for each section of the object.
    pub sections: Vec<SectionAtoms>,
    /// The id of the object's first atom.
    pub base: usize,
}

pub struct SectionAtoms {
    pub output: Option<SectionId>,
    address: u64,
    size: u64,
    /// The offset of each atom. There are none if the section is dropped.
    pub starts: Vec<u64>,
    /// How many atoms the sections before it have.
    pub first: usize,
}

pub fn is_literal(section: &Section<'_>) -> bool {
    matches!(
        section.kind(),
        macho::S_CSTRING_LITERALS | macho::S_4BYTE_LITERALS | macho::S_8BYTE_LITERALS | macho::S_16BYTE_LITERALS
    )
}

impl AtomMap {
    pub fn new(object: &ObjectFile<'_>, outputs: &[Option<SectionId>]) -> ParseResult<Self> {
        let mut at_symbols = vec![vec![0]; object.sections.len()];
        let starters =
            object.symbols.iter().filter(|it| object.has_subsections && it.description & macho::N_ALT_ENTRY == 0);
        for (index, symbol) in starters.filter_map(|symbol| Some((symbol.section_index()?, symbol))) {
            let section = &object.sections[index];
            if let Some(offset) = symbol.value.checked_sub(section.address)
                && offset <= section.size
            {
                at_symbols[index].push(offset);
            }
        }
        let mut sections = Vec::new();
        let mut first = 0;
        for ((section, &output), at_symbols) in object.sections.iter().zip(outputs).zip(at_symbols) {
            let starts = if output.is_some() { starts(section, at_symbols)? } else { Vec::new() };
            let count = starts.len();
            sections.push(SectionAtoms { output, address: section.address, size: section.size, starts, first });
            first += count;
        }
        Ok(Self { sections, base: 0 })
    }

    pub fn count(&self) -> usize {
        self.sections.last().map_or(0, |last| last.first + last.starts.len())
    }

    /// An address outside the section counts from its nearest atom. `None` if the section is dropped.
    pub fn locate(&self, section: usize, address: u64) -> Option<Location> {
        let atoms = self.sections.get(section)?;
        let index = atoms.starts.partition_point(|&start| atoms.address + start <= address).saturating_sub(1);
        let offset = address.wrapping_sub(atoms.address + atoms.starts.get(index)?);
        Some(Location { atom: AtomId::at(self.base + atoms.first + index), offset })
    }

    /// For tables that give an address without its section.
    pub fn find(&self, address: u64) -> Option<Location> {
        let holds = |atoms: &SectionAtoms| address.wrapping_sub(atoms.address) < atoms.size;
        self.locate(self.sections.iter().position(holds)?, address)
    }

    /// An atom's place among those of the object.
    pub fn index(&self, atom: AtomId) -> usize {
        atom.index() - self.base
    }
}

fn starts(section: &Section<'_>, mut at_symbols: Vec<u64>) -> ParseResult<Vec<u64>> {
    let every = |step: u64| {
        if section.size.is_multiple_of(step) {
            Ok((0..section.size.max(1)).step_by(step as usize).collect())
        } else {
            Err("a section of fixed-size items has part of one".into())
        }
    };
    match section.kind() {
        macho::S_CSTRING_LITERALS if section.data.last().is_some_and(|&last| last != 0) => {
            Err("a section of strings ends in the middle of one".into())
        }
        macho::S_CSTRING_LITERALS => {
            let ends = (1..section.size).filter(|&offset| section.data[offset as usize - 1] == 0);
            Ok(std::iter::once(0).chain(ends).collect())
        }
        macho::S_4BYTE_LITERALS => every(4),
        macho::S_8BYTE_LITERALS
        | macho::S_LITERAL_POINTERS
        | macho::S_MOD_INIT_FUNC_POINTERS
        | macho::S_MOD_TERM_FUNC_POINTERS => every(8),
        macho::S_16BYTE_LITERALS => every(16),
        macho::S_NON_LAZY_SYMBOL_POINTERS
        | macho::S_LAZY_SYMBOL_POINTERS
        | macho::S_SYMBOL_STUBS
        | macho::S_LAZY_DYLIB_SYMBOL_POINTERS
        | macho::S_THREAD_LOCAL_VARIABLE_POINTERS
            if section.size != 0 =>
        {
            let name = String::from_utf8_lossy(section.name);
            Err(ParseError::Unsupported(format!(
                "its section {name} holds stubs or pointers that only a linker should make"
            )))
        }
        _ if is_eh_frame(section) => record_starts(section.data),
        _ => {
            at_symbols.sort_unstable();
            at_symbols.dedup();
            Ok(at_symbols)
        }
    }
}

pub fn is_eh_frame(section: &Section<'_>) -> bool {
    section.name == b"__eh_frame" && section.segment == b"__TEXT"
}

pub fn record_starts(data: &[u8]) -> ParseResult<Vec<u64>> {
    let mut starts = vec![0];
    let mut cursor = Cursor::at(data, 0);
    while cursor.position < data.len() {
        let length = cursor.unsigned(4)?;
        cursor.take(length as usize)?;
        if cursor.position < data.len() {
            starts.push(cursor.position as u64);
        }
    }
    Ok(starts)
}
