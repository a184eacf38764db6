//! The order of segments, of the sections in each, and of the atoms in each of those.

use super::{EXECUTE, OutputSection, READ, Segment, WRITE};
use crate::graph::{AtomId, Graph, Section, State};
use crate::options::Options;
use ingot_linker_common::collect::group_by_key;
use ingot_linker_common::ids::{SectionId, Table};
use object::macho;
use rustc_hash::{FxHashMap, FxHashSet};

const FIRST_SEGMENTS: [&[u8]; 3] = [b"__TEXT", b"__DATA_CONST", b"__DATA"];

pub fn segments(graph: &Graph<'_>) -> Vec<Segment> {
    let mut sections: Table<SectionId, OutputSection> = graph
        .sections
        .entries()
        .map(|(id, section)| OutputSection { id, align: section.align, ..OutputSection::default() })
        .collect();
    let linker_symbols: FxHashSet<AtomId> = graph.linker_symbols.iter().map(|&(atom, _)| atom).collect();
    for (id, atom) in
        graph.atoms.entries().filter(|(id, atom)| atom.state == State::Live && !linker_symbols.contains(id))
    {
        let section = &mut sections[atom.section];
        section.atoms.push(id);
        section.align = section.align.max(atom.align);
    }
    let mut sections = std::mem::take(&mut *sections);
    sections.retain(|placed| graph.sections[placed.id].is_forced || !placed.atoms.is_empty());
    follow_order_file(graph, &mut sections);
    // Each thread's copy of the template keeps only the alignment of its start.
    let is_template = |placed: &OutputSection| graph.sections[placed.id].is_thread_template();
    let strictest = sections.iter().filter(|it| is_template(it)).map(|placed| placed.align).max().unwrap_or(0);
    for placed in sections.iter_mut().filter(|it| is_template(it)) {
        placed.align = strictest;
    }

    let segment_name = |placed: &OutputSection| &graph.sections[placed.id].name.segment;
    let groups = group_by_key(sections.into_iter(), segment_name);
    let mut segments: Vec<Segment> = groups.into_iter().map(|it| segment(graph, segment_name(&it[0]), it)).collect();
    if segments.iter().all(|segment| segment.name != b"__TEXT") {
        segments.push(segment(graph, b"__TEXT", Vec::new()));
    }
    segments.sort_by_key(|segment| FIRST_SEGMENTS.iter().position(|name| *name == segment.name).unwrap_or(usize::MAX));
    segments
}

fn segment(graph: &Graph<'_>, name: &[u8], mut sections: Vec<OutputSection>) -> Segment {
    sections.sort_by_key(|placed| rank(&graph.sections[placed.id]));
    let is_code = name == b"__TEXT" || sections.iter().all(|placed| graph.sections[placed.id].is_code());
    let usual = READ | if is_code { EXECUTE } else { WRITE };
    let given = graph.options.protections.iter().rfind(|(known, ..)| known == name);
    let (max_protection, protection) = given.map_or((usual, usual), |&(_, max, first)| (max, first));
    Segment { name: name.into(), sections, max_protection, protection, ..Segment::default() }
}

/// Code stays together so that branches reach. The thread-local template is one run, and zeros end the segment.
fn rank(section: &Section) -> u8 {
    match (section.name.section.as_slice(), section.kind()) {
        (_, macho::S_THREAD_LOCAL_VARIABLES) => 7,
        (_, macho::S_THREAD_LOCAL_REGULAR) => 8,
        (_, macho::S_THREAD_LOCAL_ZEROFILL) => 9,
        _ if section.is_zero_filled() => 10,
        (b"__text" | b"__got" | b"__la_symbol_ptr", _) => 0,
        (b"__stubs", _) => 2,
        (b"__stub_helper", _) => 3,
        _ if section.is_code() => 1,
        (b"__unwind_info", _) => 5,
        (b"__eh_frame", _) => 6,
        _ => 4,
    }
}

fn follow_order_file(graph: &Graph<'_>, sections: &mut [OutputSection]) {
    if graph.options.order.is_empty() {
        return;
    }
    let mut entries: FxHashMap<&[u8], Vec<(&[u8], usize)>> = FxHashMap::default();
    for (rank, line) in graph.options.order.iter().enumerate() {
        if let Some((file, symbol)) = parse_order_entry(graph.options, line) {
            entries.entry(symbol).or_default().push((file, rank));
        }
    }
    let mut ranks: FxHashMap<AtomId, usize> = FxHashMap::default();
    for object in graph.objects.iter() {
        // What LTO compiled is no longer in any one file.
        let origin = &object.file.origin;
        let is_in = |file: &[u8]| !origin.sources.is_empty() || origin.name.as_bytes().ends_with(file);
        for label in &object.labels {
            let name =
                label.name.windows(6).position(|it| it == b".llvm.").map_or(label.name, |end| &label.name[..end]);
            for &(_, rank) in entries.get(name).into_iter().flatten().filter(|(file, _)| is_in(file)) {
                ranks.entry(label.location.atom).and_modify(|best| *best = rank.min(*best)).or_insert(rank);
            }
        }
    }
    for section in sections.iter_mut().filter(|placed| graph.sections[placed.id].name.section != b"__eh_frame") {
        section.atoms.sort_by_cached_key(|atom| ranks.get(atom).copied().unwrap_or(usize::MAX));
    }
}

/// Reads `[CPU:][FILE.o:]SYMBOL`, unless it is for another processor.
fn parse_order_entry<'a>(options: &Options, mut line: &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    for cpu in ["arm64", "x86_64", "arm", "i386", "ppc", "ppc64"] {
        if let Some([b':', rest @ ..]) = line.strip_prefix(cpu.as_bytes()) {
            if cpu != options.cpu.name() {
                return None;
            }
            line = rest;
        }
    }
    let colon =
        (0..line.len()).find(|&at| line[at] == b':' && (line[..at].ends_with(b".o") || line[..at].ends_with(b".o)")));
    match colon {
        Some(colon) => Some((&line[..colon], line[colon + 1..].trim_ascii())),
        None => Some((&[], line)),
    }
}
