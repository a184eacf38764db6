//! Groups the ordered output sections into segments. Their number is known before any address, as it must be: the
//! program headers come first in the file.

use crate::format::Format;
use crate::options::Options;
use crate::sections::{OutputSection, Rank, Synthetic};
use crate::snapshot;
use object::elf::{self, PF_R, PF_W, PF_X};
use std::ops::Range;

#[derive(Default)]
pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub offset: u64,
    pub address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub alignment: u64,
    pub load_address: u64,
    /// It starts with the headers of the file.
    pub(super) has_headers: bool,
    /// It is exactly this, which may be only part of a section.
    pub(super) synthetic: Option<Synthetic>,
    /// Indices of output sections.
    pub(super) sections: Range<usize>,
}

/// From the first section that passes the test to the last.
pub(super) fn span(sections: &[OutputSection<'_>], test: impl Fn(&OutputSection<'_>) -> bool) -> Option<Range<usize>> {
    Some(sections.iter().position(&test)?..sections.iter().rposition(&test)? + 1)
}

pub(super) fn permissions(section: &OutputSection<'_>, options: &Options) -> u32 {
    let is_writable = section.has(elf::SHF_WRITE | elf::SHF_TLS);
    match (is_writable, section.has(elf::SHF_EXECINSTR)) {
        _ if options.writable_code => PF_R | PF_W | PF_X,
        (true, true) => PF_R | PF_W | PF_X,
        (true, false) => PF_R | PF_W,
        (false, true) if options.execute_only => PF_X,
        (false, false) if options.read_only_segment => PF_R,
        (false, _) => PF_R | PF_X,
    }
}

/// Adds the other segments to the loadable ones.
pub(super) fn plan(
    sections: &[OutputSection<'_>],
    loads: Vec<Segment>,
    relro: Option<Range<usize>>,
    options: &Options,
) -> Vec<Segment> {
    let segment = |kind, flags, sections| Segment { kind, flags, sections, ..Segment::default() };
    let spanning = |kind, flags, test: &dyn Fn(&OutputSection<'_>) -> bool| {
        span(sections, test).map(|range| segment(kind, flags, range))
    };
    let holding = |kind, flags, synthetic| {
        spanning(kind, flags, &|section| section.holds(synthetic))
            .map(|it| Segment { synthetic: Some(synthetic), ..it })
    };

    let mut segments = vec![segment(elf::PT_PHDR, PF_R, 0..0)];
    segments.extend(spanning(elf::PT_INTERP, PF_R, &|section| section.rank == Rank::Interpreter));
    segments.extend(loads);
    segments.extend(spanning(elf::PT_TLS, PF_R, &|section| matches!(section.rank, Rank::TlsData | Rank::TlsZeros)));
    segments.extend(holding(
        elf::PT_DYNAMIC,
        if options.read_only_dynamic { PF_R } else { PF_R | PF_W },
        Synthetic::Dynamic,
    ));
    segments.extend(relro.map(|range| segment(elf::PT_GNU_RELRO, PF_R, range)));
    segments.extend(holding(elf::PT_GNU_EH_FRAME, PF_R, Synthetic::EhFrameHdr));
    segments.extend(holding(elf::PT_ARM_EXIDX, PF_R, Synthetic::ExceptionIndex));
    let stack_flags = PF_R | PF_W | if options.executable_stack { PF_X } else { 0 };
    let stack = Segment { memory_size: options.stack_size, ..segment(elf::PT_GNU_STACK, stack_flags, 0..0) };
    if options.stack_segment {
        segments.push(stack);
    }
    // A reader of notes takes their padding from the segment's alignment.
    let mut start = 0;
    for run in sections.chunk_by(|a, b| a.rank == b.rank && a.alignment == b.alignment) {
        if run[0].rank == Rank::Note {
            segments.push(segment(elf::PT_NOTE, PF_R, start..start + run.len()));
        }
        start += run.len();
    }
    segments.extend(holding(elf::PT_GNU_PROPERTY, PF_R, Synthetic::Properties));
    let is_stored = |it: &OutputSection<'_>| it.rank == Rank::Unloaded && it.name == snapshot::SECTION.as_bytes();
    segments.extend(spanning(snapshot::SEGMENT, PF_R, &is_stored));
    segments
}

/// The first also holds the file's headers.
pub(super) fn loads(sections: &[OutputSection<'_>], options: &Options) -> Vec<Segment> {
    let mut finished = Vec::new();
    let mut current = Segment {
        kind: elf::PT_LOAD,
        flags: permissions(&OutputSection::default(), options),
        has_headers: true,
        ..Segment::default()
    };
    let mut in_relro = false;
    let mut after_zeros = false;
    for (index, section) in sections.iter().enumerate().take_while(|(_, section)| section.rank != Rank::Unloaded) {
        let flags = permissions(section, options);
        let is_relro = options.relro && section.rank.is_relro();
        let is_zeros = section.kind == elf::SHT_NOBITS;
        if flags != current.flags || is_relro != in_relro || after_zeros && !is_zeros {
            let next = Segment { kind: elf::PT_LOAD, flags, sections: index..index, ..Segment::default() };
            finished.push(std::mem::replace(&mut current, next));
        }
        current.sections.end = index + 1;
        in_relro = is_relro;
        after_zeros = is_zeros && section.rank != Rank::TlsZeros;
    }
    finished.push(current);
    finished
}

/// The size of the file header and the program headers.
pub(super) fn headers_size(format: Format, segments: &[Segment]) -> u64 {
    format.file_header_size() + format.program_header_size() * segments.len() as u64
}

/// Derives each segment's extent from its sections, once they have addresses.
pub(super) fn measure(
    format: Format,
    segments: &mut [Segment],
    sections: &[OutputSection<'_>],
    base: u64,
    page_size: u64,
) {
    let file_header_size = format.file_header_size();
    let table_size = headers_size(format, segments) - file_header_size;
    for segment in segments {
        let members = &sections[segment.sections.clone()];
        if let Some(first) = members.first() {
            segment.offset = first.offset;
            segment.address = first.address;
        }
        segment.alignment = members.iter().map(|section| section.alignment).max().unwrap_or(0);
        match segment.kind {
            elf::PT_PHDR => {
                segment.offset = file_header_size;
                segment.address = base + file_header_size;
                segment.alignment = format.word;
                segment.file_size = table_size;
                segment.memory_size = table_size;
            }
            elf::PT_LOAD if segment.has_headers => {
                segment.offset = 0;
                segment.address = base;
                segment.file_size = file_header_size + table_size;
                segment.memory_size = file_header_size + table_size;
            }
            elf::PT_GNU_RELRO => segment.alignment = 1,
            _ => {}
        }
        segment.load_address = segment.address.wrapping_add(members.first().map_or(0, |first| first.load_offset));
        if segment.kind == elf::PT_LOAD {
            segment.alignment = segment.alignment.max(page_size);
        }
        for section in members.iter().filter(|section| section.occupies_memory() || segment.kind == elf::PT_TLS) {
            segment.memory_size = section.end().wrapping_sub(segment.address);
            if section.kind != elf::SHT_NOBITS {
                segment.file_size = segment.memory_size;
            }
        }
    }
}
