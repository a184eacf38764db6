//! The indexes with which debuggers find a name without reading all debug information: `.gdb_index` and a merged
//! `.debug_names`. Both are made from the debug sections as the output will have them, so they follow layout.

mod debug_names;
mod gdb_index;
mod unit_names;

use super::blocks::contents;
use crate::arch::Arch;
use crate::layout::Image;
use crate::sections::Synthetic;
use ingot_diagnostics::{Diagnostic, Reporter, Result};

type Reader<'a> = gimli::EndianSlice<'a, gimli::LittleEndian>;

/// The contents of each index that the options ask for, with the position of its section.
pub fn debug_indexes<A: Arch>(image: &Image<'_>, reporter: &Reporter) -> Result<Vec<(usize, Vec<u8>)>> {
    let mut indexes = Vec::new();
    if let header @ 1.. = image.layout.header_of(Synthetic::GdbIndex) {
        indexes.push((header as usize - 1, gdb_index::build::<A>(image)?));
    }
    if image.program.options.merge_debug_names
        && let Some((header, section)) = image.layout.named(b".debug_names")
        && !section.has(object::elf::SHF_ALLOC)
    {
        match debug_names::merge(&contents::<A>(image, section)?) {
            Some(merged) => indexes.push((header as usize - 1, merged)),
            // One index after another is valid too, only slower to search.
            None => reporter
                .warn(&Diagnostic::new("cannot merge .debug_names: an input's is damaged or of an unknown form")),
        }
    }
    Ok(indexes)
}

fn put_u32(bytes: &mut Vec<u8>, value: usize) {
    bytes.extend((value as u32).to_le_bytes());
}
