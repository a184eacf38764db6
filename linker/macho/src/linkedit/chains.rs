//! Chained fixups. Each pointer in the file says what it should become and how far the next one on its page is, and
//! a table gives the first on each page and the symbols to import.

use super::fixups::{Fixup, is_weak_import, ordinal, refuse};
use crate::bytes::Append;
use crate::graph::Graph;
use crate::layout::{Layout, Segment};
use ingot_diagnostics::Result;
use ingot_linker_common::ids::SymbolId;
use object::macho;
use rustc_hash::FxHashMap;

const POINTER_FORMAT_64: u16 = 2;
const NO_FIXUPS_ON_PAGE: u16 = 0xFFFF;
const HEADER_SIZE: usize = 32;
const SEGMENT_HEADER_SIZE: usize = 22;
const STRIDE: u64 = 4;
const IS_BINDING: u64 = 1 << 63;
/// A pointer to this image keeps its low 36 bits and its top byte.
const LOST_BITS: u64 = 0x00FF_FFF0_0000_0000;

#[derive(Clone, Copy, PartialEq)]
enum ImportFormat {
    Plain = 1,
    Addend32 = 2,
    Addend64 = 3,
}

pub fn build(graph: &Graph<'_>, layout: &Layout, fixups: &[Fixup], image: &mut [u8]) -> Result<Vec<u8>> {
    let page_size = graph.options.cpu.page_size();
    let remedy = "link with -no_fixup_chains";
    let is_misplaced =
        |fixup: &&Fixup| !fixup.address.is_multiple_of(STRIDE) || fixup.address % page_size > page_size - 8;
    refuse(graph, fixups.iter().filter(is_misplaced), "is not aligned, as chained fixups require", remedy)?;
    let is_far = |fixup: &&Fixup| fixup.binding.is_none() && fixup.own.is_some_and(|value| value & LOST_BITS != 0);
    refuse(graph, fixups.iter().filter(is_far), "has too large an offset for a chained fixup", remedy)?;

    let mut imports = Vec::new();
    let mut numbers = FxHashMap::default();
    for (index, fixup) in fixups.iter().enumerate() {
        let value = match (fixup.binding, fixup.own.unwrap_or(0)) {
            (Some((symbol, addend)), _) => {
                // The pointer has a byte for the addend. Any other needs an import of its own.
                let (inline, import) = match u8::try_from(addend) {
                    Ok(small) => (small, (symbol, 0)),
                    Err(_) => (0, (symbol, addend)),
                };
                let number = *numbers.entry(import).or_insert_with(|| {
                    imports.push(import);
                    imports.len() as u64 - 1
                });
                IS_BINDING | u64::from(inline) << 24 | number
            }
            (None, address) => address >> 56 << 36 | address & ((1 << 36) - 1),
        };
        let next = fixups.get(index + 1).filter(|next| next.address / page_size == fixup.address / page_size);
        let distance = next.map_or(0, |next| (next.address - fixup.address) / STRIDE);
        image[layout.file_offset(fixup.address)..][..8].copy_from_slice(&(value | distance << 51).to_le_bytes());
    }

    let mut out = vec![0; HEADER_SIZE];
    // Segments are numbered with `__PAGEZERO` and `__LINKEDIT`.
    let count = layout.segments.len() + usize::from(layout.base != 0) + 1;
    out.u32(count as u32);
    out.resize(out.len() + 4 * count, 0);
    for run in fixups.chunk_by(|a, b| layout.segment_at(a.address).0 == layout.segment_at(b.address).0) {
        let (number, segment) = layout.segment_at(run[0].address);
        out.align(8);
        out.set_u32(HEADER_SIZE + 4 + 4 * number, (out.len() - HEADER_SIZE) as u32);
        append_page_starts(&mut out, segment, layout.base, run, page_size);
    }
    out.align(8);
    let imports_at = out.len();
    let (format, names) = append_imports(&mut out, graph, &imports);
    let header = [0, HEADER_SIZE, imports_at, out.len(), imports.len(), format as usize];
    for (index, field) in header.into_iter().enumerate() {
        out.set_u32(4 * index, field as u32);
    }
    out.extend(names);
    Ok(out)
}

fn append_page_starts(out: &mut Vec<u8>, segment: &Segment, base: u64, fixups: &[Fixup], page_size: u64) {
    let mut starts = Vec::new();
    for offset in fixups.iter().map(|fixup| fixup.address - segment.address) {
        let page = (offset / page_size) as usize;
        if page >= starts.len() {
            starts.resize(page, NO_FIXUPS_ON_PAGE);
            starts.push((offset % page_size) as u16);
        }
    }
    out.u32((SEGMENT_HEADER_SIZE + 2 * starts.len()).next_multiple_of(8) as u32);
    out.u16(page_size as u16);
    out.u16(POINTER_FORMAT_64);
    out.u64(segment.address - base);
    out.u32(0);
    out.u16(starts.len() as u16);
    for start in starts {
        out.u16(start);
    }
}

/// Returns the format that they needed, and their names.
fn append_imports(out: &mut Vec<u8>, graph: &Graph<'_>, imports: &[(SymbolId, i64)]) -> (ImportFormat, Vec<u8>) {
    let name = |symbol: SymbolId| graph.resolved.globals[symbol].name;
    let names_size: usize = imports.iter().map(|&(symbol, _)| name(symbol).len() + 1).sum();
    let format = if names_size >> 23 != 0 || imports.iter().any(|&(_, addend)| i32::try_from(addend).is_err()) {
        ImportFormat::Addend64
    } else if imports.iter().any(|&(_, addend)| addend != 0) {
        ImportFormat::Addend32
    } else {
        ImportFormat::Plain
    };
    // Checkers want every part of the table to start inside it, even with no imports.
    let mut names = vec![0];
    for &(symbol, addend) in imports {
        let library = if graph.is_coalesced(symbol) {
            macho::BIND_SPECIAL_DYLIB_WEAK_LOOKUP.into()
        } else {
            ordinal(graph, symbol)
        };
        let is_weak = u32::from(is_weak_import(graph, symbol));
        let name_at = names.len() as u32;
        names.c_string(name(symbol));
        if format == ImportFormat::Addend64 {
            out.u32s(&[library as u32 & 0xFFFF | is_weak << 16, name_at]);
            out.u64(addend as u64);
        } else {
            out.u32(library as u32 & 0xFF | is_weak << 8 | name_at << 9);
            if format == ImportFormat::Addend32 {
                out.u32(addend as u32);
            }
        }
    }
    (format, names)
}
