//! Groups sections that a script has given addresses into segments, and finds their places in the file.

use super::evaluate::{Evaluator, align};
use crate::layout::Layout;
use crate::layout::segments::{self, Segment};
use crate::options::Options;
use crate::script::{Script, SegmentDescription};
use crate::sections::{OutputSection, Rank};
use ingot_diagnostics::Diagnostic;
use object::elf;
use std::cmp::Reverse;
use std::ops::Range;

/// Returns the segments, the address of the file's header, and the offset after the last loaded section.
pub fn arrange<'a>(evaluator: &mut Evaluator<'_, 'a>, sections: &mut [OutputSection<'_>]) -> (Vec<Segment>, u64, u64) {
    let program = evaluator.inputs.program;
    let page_size = evaluator.inputs.page_size;
    let options = program.options;
    let format = program.format;
    let script = program.resolved.script();
    if options.relocatable {
        return (Vec::new(), 0, format.file_header_size());
    }
    let mut segments = match &script.segments {
        Some(descriptions) => described(evaluator, descriptions, sections),
        None => {
            let common_page_size = evaluator.inputs.common_page_size;
            let loads = loads(sections, options, page_size, common_page_size);
            let relro = if options.relro { relro(sections, common_page_size) } else { None };
            segments::plan(sections, loads, relro, options)
        }
    };
    // It only grows, or else a segment that appears because of it could take it back.
    let header_size = evaluator.values.header_size.max(segments::headers_size(format, &segments));
    evaluator.values.header_size = header_size;

    let start = |segment: &Segment| sections[segment.sections.clone()].first().map(|section| section.address);
    let lowest =
        segments.iter_mut().filter(|it| it.kind == elf::PT_LOAD && start(it).is_some()).min_by_key(|it| start(it));
    let mut base = lowest.as_deref().and_then(start).unwrap_or(0);
    if let Some(lowest) = lowest {
        // The C library reads the program headers, so they go below the first section even if that takes a page.
        let is_hosted = program.is_dynamic || sections.iter().any(|section| section.has(elf::SHF_TLS));
        let is_wanted = options.paged && script.regions.is_empty() && (is_hosted || base % page_size >= header_size);
        lowest.has_headers |= script.segments.is_none() && is_wanted && base >= header_size;
        if lowest.has_headers && base < header_size {
            evaluator.errors.push(Diagnostic::new("there is no room for the headers below the first section"));
        } else if lowest.has_headers {
            base = (base - header_size) / page_size * page_size;
        }
    }
    if script.segments.is_none() && !segments.iter().any(|segment| segment.has_headers) {
        segments.retain(|segment| segment.kind != elf::PT_PHDR);
    }
    let alignment = if options.paged { page_size } else { 1 };
    let end = assign_offsets(evaluator, sections, &segments, base, alignment);
    segments::measure(format, &mut segments, sections, base, alignment);
    for (segment, description) in segments.iter_mut().zip(script.segments.iter().flatten()) {
        if let Some(address) = &description.load_address {
            segment.load_address = evaluator.value(address);
        }
    }
    if script.segments.is_none() {
        tidy(&mut segments, sections, evaluator.inputs.common_page_size);
    }
    (segments, base, end)
}

/// Sections that share a page share a segment whatever their permissions, since a page can have only one set.
fn loads(sections: &[OutputSection<'_>], options: &Options, page_size: u64, common_page_size: u64) -> Vec<Segment> {
    let mut loads: Vec<Segment> = Vec::new();
    for (index, section) in sections.iter().enumerate().filter(|(_, section)| section.occupies_memory()) {
        let flags = segments::permissions(section, options);
        let continues = |load: &&mut Segment| {
            let last = &sections[load.sections.end - 1];
            let shares_page = (last.end().wrapping_sub(1) ^ section.address) < common_page_size;
            let is_alike = flags == load.flags && (last.kind != elf::SHT_NOBITS || section.kind == elf::SHT_NOBITS);
            let is_close = section.address.wrapping_sub(last.end()) < page_size.max(section.alignment);
            last.load_offset == section.load_offset && is_close && (is_alike || shares_page)
        };
        match loads.last_mut().filter(continues) {
            Some(load) => {
                load.sections.end = index + 1;
                load.flags |= flags;
            }
            None => loads.push(Segment { kind: elf::PT_LOAD, flags, sections: index..index + 1, ..Segment::default() }),
        }
    }
    loads
}

/// The first run of RELRO sections, unless protecting its first page would also hit data that must stay writable.
fn relro(sections: &[OutputSection<'_>], page_size: u64) -> Option<Range<usize>> {
    let first = sections.iter().position(|section| section.occupies_memory() && section.rank.is_relro())?;
    let run = sections[first..].iter().take_while(|it| it.rank.is_relro() || it.size == 0).count();
    let last = sections[..first + run].iter().rposition(OutputSection::occupies_memory)?;
    let shares_page = |other: &OutputSection<'_>| (other.end().wrapping_sub(1) ^ sections[first].address) < page_size;
    let is_safe = !sections[..first].iter().any(|other| other.occupies_memory() && shares_page(other));
    is_safe.then_some(first..last + 1)
}

/// Loaders want the loadable segments by address, and protect only whole pages.
fn tidy(segments: &mut [Segment], sections: &[OutputSection<'_>], page_size: u64) {
    for run in segments.chunk_by_mut(|a, b| a.kind == elf::PT_LOAD && b.kind == elf::PT_LOAD) {
        run.sort_by_key(|segment| segment.address);
    }
    for relro in segments.iter_mut().filter(|segment| segment.kind == elf::PT_GNU_RELRO) {
        let end = relro.address.wrapping_add(relro.memory_size);
        let rest_of_page = end..align(end, page_size);
        if !sections.iter().any(|section| section.occupies_memory() && rest_of_page.contains(&section.address)) {
            relro.memory_size = rest_of_page.end.wrapping_sub(relro.address);
        }
    }
}

/// The segments of `PHDRS`. A section that names none goes to those of the section before it.
fn described<'a>(
    evaluator: &mut Evaluator<'_, 'a>,
    descriptions: &[SegmentDescription<'a>],
    sections: &[OutputSection<'_>],
) -> Vec<Segment> {
    let program = evaluator.inputs.program;
    let blank = |it: &SegmentDescription<'_>| Segment {
        kind: it.kind,
        flags: elf::PF_R,
        has_headers: it.has_headers && it.kind == elf::PT_LOAD,
        ..Segment::default()
    };
    let mut segments: Vec<Segment> = descriptions.iter().map(blank).collect();
    let mut current: Vec<usize> = descriptions.iter().position(|it| it.kind == elf::PT_LOAD).into_iter().collect();
    for (index, section) in sections.iter().enumerate().filter(|(_, section)| section.rank != Rank::Unloaded) {
        let names = section.description.map_or(&[][..], |it| &program.resolved.script().outputs[it].segments);
        if !names.is_empty() {
            current.clear();
        }
        for &name in names.iter().filter(|&&name| name != b"NONE") {
            match descriptions.iter().position(|description| description.name == name) {
                Some(position) => current.push(position),
                None => evaluator.errors.push(Diagnostic::new(format!("PHDRS has no segment {}", name.escape_ascii()))),
            }
        }
        for &position in &current {
            let segment = &mut segments[position];
            let belongs = match segment.kind {
                elf::PT_LOAD => section.occupies_memory(),
                elf::PT_TLS => section.has(elf::SHF_TLS),
                _ => section.description.is_some() && section.size > 0,
            };
            if belongs {
                segment.sections = if segment.sections.is_empty() { index } else { segment.sections.start }..index + 1;
                segment.flags |= segments::permissions(section, program.options);
            }
        }
    }
    for (segment, description) in segments.iter_mut().zip(descriptions) {
        if let Some(flags) = &description.flags {
            segment.flags = evaluator.value(flags) as u32;
        }
    }
    segments
}

fn assign_offsets(
    evaluator: &mut Evaluator<'_, '_>,
    sections: &mut [OutputSection<'_>],
    segments: &[Segment],
    base: u64,
    page_size: u64,
) -> u64 {
    let mut end = evaluator.values.header_size;
    let loads = || segments.iter().filter(|segment| segment.kind == elf::PT_LOAD);
    let mut placed = vec![false; sections.len()];
    for load in loads().filter(|load| load.has_headers).chain(loads().filter(|load| !load.has_headers)) {
        let members = &mut sections[load.sections.clone()];
        let Some(first) = members.first().map(|section| section.address) else { continue };
        let alignment = members.iter().map(|section| section.alignment).fold(page_size, u64::max);
        let (address, offset) = if load.has_headers { (base, 0) } else { (first, congruent(end, first, alignment)) };
        for (section, placed) in members.iter_mut().zip(&mut placed[load.sections.clone()]) {
            let Some(distance) = section.address.checked_sub(address).filter(|&distance| distance < 1 << 40) else {
                let problem =
                    format!("section {} lies too far from the others of its segment", section.name.escape_ascii());
                if section.occupies_memory() {
                    evaluator.errors.push(Diagnostic::new(problem));
                }
                continue;
            };
            section.offset = offset + distance;
            *placed = true;
            end = end.max(if section.file_size() > 0 { section.offset + section.size } else { offset });
        }
    }
    for (section, _) in
        sections.iter_mut().zip(placed).filter(|(section, placed)| !placed && section.rank != Rank::Unloaded)
    {
        section.offset = congruent(end, section.address, section.alignment);
        end = section.offset + section.file_size();
    }
    end
}

/// The first offset from `lowest` on that agrees with an address.
fn congruent(lowest: u64, address: u64, alignment: u64) -> u64 {
    lowest + (address.wrapping_sub(lowest) & (alignment - 1))
}

pub fn overlaps(script: &Script<'_>, sections: &[OutputSection<'_>]) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    let mut check = |what: &str, mut ranges: Vec<(u64, &OutputSection<'_>)>| {
        ranges.sort_by_key(|&(start, _)| start);
        for pair in ranges.windows(2).filter(|pair| pair[1].0 - pair[0].0 < pair[0].1.size) {
            let places = pair
                .iter()
                .map(|(start, it)| format!("{} has {:#x} bytes at {start:#x}", it.name.escape_ascii(), it.size));
            errors.push(Diagnostic {
                places: places.collect(),
                ..Diagnostic::new(format!("two sections overlap {what}"))
            });
        }
    };
    let loaded = || sections.iter().filter(|section| section.occupies_memory());
    // The largest section of an overlay stands for all of them.
    let overlay = |section: &OutputSection<'_>| script.outputs[section.description?].overlay;
    let mut resident: Vec<&OutputSection<'_>> = loaded().collect();
    resident.sort_by_key(|section| (overlay(section), overlay(section).map(|_| Reverse(section.size))));
    resident.dedup_by(|a, b| overlay(a).is_some() && overlay(a) == overlay(b));
    check("in memory", resident.into_iter().map(|section| (section.address, section)).collect());
    if loaded().any(|section| section.load_offset != 0) {
        check(
            "where they are loaded",
            loaded().filter(|it| it.file_size() > 0).map(|it| (it.load_address(), it)).collect(),
        );
    }
    errors
}

/// Turns the file into an image of memory from the lowest load address on.
pub fn flatten(layout: &mut Layout<'_>) {
    let is_stored = |section: &OutputSection<'_>| section.occupies_memory() && section.file_size() > 0;
    let start = layout.sections.iter().filter(|it| is_stored(it)).map(OutputSection::load_address).min().unwrap_or(0);
    layout.is_flat = true;
    layout.section_headers_offset = 0;
    for section in layout.sections.iter_mut().filter(|section| is_stored(section)) {
        section.offset = section.load_address() - start;
        layout.section_headers_offset = layout.section_headers_offset.max(section.offset + section.size);
    }
    for extent in layout.synthetics.iter_mut().flatten() {
        let section = &layout.sections[extent.header as usize - 1];
        extent.offset = section.offset + (extent.address - section.address);
    }
}
