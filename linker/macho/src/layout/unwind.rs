//! Builds `__unwind_info`, the two-level table in which the unwinder looks up the encoding for an address.
//!
//! An entry holds until the next, so a function without unwind information gets an entry that says so, and a run of
//! functions that unwind alike shares one. Each second-level page packs an entry into four bytes: 24 bits of address
//! from the page's start, and the index of an encoding that is either common to all pages or listed in this one.

use super::Layout;
use crate::bytes::Append;
use crate::graph::{AtomId, Graph, MODE_MASK, State, Unwind};
use crate::target::Cpu;
use ingot_diagnostics::{Diagnostic, Result};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

const HAS_EXCEPTION_TABLE: u32 = 0x4000_0000;
const PERSONALITY_SHIFT: u32 = 28;
const PERSONALITY_MASK: u32 = 3 << PERSONALITY_SHIFT;
const X86_STACK_SIZE_IN_CODE: u32 = 0x0300_0000;
const MAX_COMMON_ENCODINGS: usize = 127;
const COMPRESSED_PAGE: u32 = 3;
const PAGE_HEADER_SIZE: usize = 12;
const PAGE_WORDS: usize = (4096 - PAGE_HEADER_SIZE) / 4;
const HEADER_SIZE: usize = 28;

/// Addresses count from the Mach-O header.
#[derive(Clone, Copy, Default)]
struct Entry {
    address: u32,
    encoding: u32,
    exception_table: Option<u32>,
}

/// Adds the atom that will hold the table, if any function has unwind information.
pub fn reserve(graph: &mut Graph<'_>) -> Option<AtomId> {
    if !graph.atoms.iter().any(|atom| atom.state == State::Live && !atom.unwind.is_empty()) {
        return None;
    }
    let section = graph.section(b"__TEXT", b"__unwind_info", 0);
    Some(graph.add(section, 2, &[], Vec::new()))
}

/// Fills the atom for the present addresses. Returns whether it had to grow, which puts them out of date.
pub fn update(graph: &mut Graph<'_>, layout: &Layout, atom: Option<AtomId>) -> Result<bool> {
    let Some(atom) = atom else { return Ok(false) };
    let mut personalities = Vec::new();
    let (entries, end) = entries(graph, layout, &mut personalities);
    if personalities.len() > 3 {
        let diagnostic = Diagnostic::new("compact unwind information cannot name more than three personality routines");
        return Err(diagnostic
            .remedy("compile one of the languages with -femit-dwarf-unwind=always, or move it into a dylib")
            .into());
    }
    let table = graph.resolved.inputs.storage.keep(encode(&entries, end, &personalities));
    let atom = &mut graph.atoms[atom];
    let size = table.len() as u64;
    let grows = size > atom.size;
    atom.data = table;
    atom.size = size.max(atom.size);
    Ok(grows)
}

/// The entries in order, and where the last function ends.
fn entries(graph: &Graph<'_>, layout: &Layout, personalities: &mut Vec<u32>) -> (Vec<Entry>, u32) {
    let relative = |address: u64| address.wrapping_sub(layout.base) as u32;
    let frames = layout.sections().find(|placed| graph.sections[placed.id].name.section == b"__eh_frame");
    let mut describe = |address: u64, unwind: &Unwind| {
        let mut encoding = unwind.encoding & !(PERSONALITY_MASK | HAS_EXCEPTION_TABLE);
        if let Some(slot) = unwind.personality.map(|slot| relative(layout.target_address(graph, slot))) {
            if !personalities.contains(&slot) {
                personalities.push(slot);
            }
            let number = personalities.iter().take_while(|&&known| known != slot).count() as u32 + 1;
            encoding |= number << PERSONALITY_SHIFT;
        }
        if let Some(record) = unwind.frame
            && let Some(frames) = frames
        {
            // The offset is a hint. If it does not fit, the unwinder searches from the start.
            let offset = layout.addresses[record] - frames.address;
            if offset >> 24 == 0 {
                encoding |= offset as u32;
            }
        }
        let exception_table = unwind.exception_table.map(|table| relative(layout.address(table)));
        if exception_table.is_some() {
            encoding |= HAS_EXCEPTION_TABLE;
        }
        Entry { address: relative(address), encoding, exception_table }
    };
    let mut entries = Vec::new();
    let mut end = 0;
    for section in layout.sections() {
        let is_code = graph.sections[section.id].is_code();
        for &id in &section.atoms {
            let atom = &graph.atoms[id];
            let start = layout.addresses[id];
            if atom.unwind.is_empty() && (!is_code || atom.size == 0) {
                continue;
            }
            let is_covered = |offset: u64| {
                let before = &atom.unwind[..atom.unwind.partition_point(|unwind| unwind.offset <= offset)];
                before.last().is_some_and(|unwind| offset - unwind.offset < unwind.length)
            };
            let starts =
                graph.labels_of(id).iter().filter(|label| !label.is_temporary()).map(|label| label.location.offset);
            let bare = starts.chain([0]).filter(|&offset| offset < atom.size && !is_covered(offset));
            let first = entries.len();
            entries.extend(bare.map(|offset| Entry { address: relative(start + offset), ..Entry::default() }));
            entries.extend(atom.unwind.iter().map(|unwind| describe(start + unwind.offset, unwind)));
            entries[first..].sort_by_key(|entry| entry.address);
            if let Some(last) = atom.unwind.last() {
                end = relative(start + atom.size.min(last.offset.saturating_add(last.length)));
            }
        }
    }
    entries.truncate(entries.partition_point(|entry| entry.address < end));
    entries.dedup_by(|next, kept| {
        // This mode has the unwinder read an instruction near the entry's address, which must be the function's.
        let reads_code = graph.options.cpu == Cpu::X86_64 && next.encoding & MODE_MASK == X86_STACK_SIZE_IN_CODE;
        next.encoding == kept.encoding && next.exception_table.is_none() && !reads_code
    });
    (entries, end)
}

fn encode(entries: &[Entry], end: u32, personalities: &[u32]) -> Vec<u8> {
    let mut counts: FxHashMap<u32, usize> = FxHashMap::default();
    for entry in entries.iter() {
        *counts.entry(entry.encoding).or_default() += 1;
    }
    let mut common: Vec<u32> = counts.keys().copied().filter(|encoding| counts[encoding] > 1).collect();
    common.sort_unstable_by_key(|encoding| (Reverse(counts[encoding]), *encoding));
    common.truncate(MAX_COMMON_ENCODINGS);
    let mut pages = Vec::new();
    let mut rest = entries;
    while !rest.is_empty() {
        let (count, bytes) = page(rest, &common);
        pages.push((&rest[..count], bytes));
        rest = &rest[count..];
    }
    let with_tables = |entries: &[Entry]| -> Vec<u32> {
        entries.iter().filter_map(|entry| Some([entry.address, entry.exception_table?])).flatten().collect()
    };
    let tables = with_tables(entries);
    let personalities_at = HEADER_SIZE + 4 * common.len();
    let index_at = personalities_at + 4 * personalities.len();
    let mut tables_at = index_at + 12 * (pages.len() + 1);
    let mut page_at = tables_at + 4 * tables.len();
    let mut out = Vec::new();
    let header = [1, HEADER_SIZE, common.len(), personalities_at, personalities.len(), index_at, pages.len() + 1];
    out.u32s(&header.map(|field| field as u32));
    out.u32s(&common);
    out.u32s(personalities);
    for (entries, bytes) in &pages {
        out.u32s(&[entries[0].address, page_at as u32, tables_at as u32]);
        tables_at += 4 * with_tables(entries).len();
        page_at += bytes.len();
    }
    out.u32s(&[end, 0, tables_at as u32]);
    out.u32s(&tables);
    out.extend(pages.into_iter().flat_map(|(_, bytes)| bytes));
    out
}

/// Packs as many of the entries as fit one page. Returns their number, and the page.
fn page(entries: &[Entry], common: &[u32]) -> (usize, Vec<u8>) {
    let mut encodings = common.to_vec();
    let mut words = Vec::new();
    for entry in entries {
        let index = encodings.iter().position(|&known| known == entry.encoding).unwrap_or(encodings.len());
        let offset = entry.address - entries[0].address;
        let own = encodings.len().max(index + 1) - common.len();
        if offset >> 24 != 0 || index > 0xFF || words.len() + 1 + own > PAGE_WORDS {
            break;
        }
        if index == encodings.len() {
            encodings.push(entry.encoding);
        }
        words.push((index as u32) << 24 | offset);
    }
    let mut out = Vec::new();
    let own = &encodings[common.len()..];
    out.u32(COMPRESSED_PAGE);
    for field in [PAGE_HEADER_SIZE, words.len(), PAGE_HEADER_SIZE + 4 * words.len(), own.len()] {
        out.u16(field as u16);
    }
    out.u32s(&words);
    out.u32s(own);
    (words.len(), out)
}
