//! Orders the output sections and gives each its address and file offset.
//!
//! A segment starts on a new page of memory, but in the file it follows the one before without a gap: its address
//! is chosen to agree with its offset, not the other way round.

use super::segments::{self, Segment};
use super::{Chunk, FILE_HEADER_SIZE, Layout, OutputSection, PROGRAM_HEADER_SIZE, Placement, Rank, Synthetic};
use crate::elf::Kept;
use crate::elf::arch::Arch;
use crate::elf::program::{Program, Role};
use crate::elf::tables::Tables;
use crate::elf::veneers::Veneers;
use crate::options::Options;
use ingot_diagnostics::{Diagnostic, Result};
use object::elf;

const ADDRESS_SPACE: u64 = 1 << 47;

pub fn place<'a, A: Arch>(
    program: &Program<'a>,
    kept: &Kept,
    tables: &Tables<'_>,
    mut inputs: Vec<OutputSection<'a>>,
    veneers: Veneers,
) -> Result<Layout<'a>> {
    let options = program.options;
    for section in inputs.iter_mut().filter(|section| !veneers.is_empty() && section.has(elf::SHF_EXECINSTR)) {
        section.size = 0;
        for member in std::mem::take(&mut section.members) {
            let Chunk::Input(id) = member.chunk else { continue };
            section.append(member.chunk, veneers.extended_size(id, member.size), program.sections[id].alignment());
        }
    }
    let mut sections = ordered::<A>(options, tables, inputs);
    let section_names = name_sections(&mut sections);
    if sections.iter().fold(0_u64, |total, section| total.saturating_add(section.size)) > ADDRESS_SPACE {
        return Err(Diagnostic::new("the output is larger than the address space").into());
    }
    let mut segments = segments::plan(&sections, options);
    let page_size = options.max_page_size.unwrap_or(A::MAX_PAGE_SIZE);
    let loaded = sections.iter().filter(|section| section.rank != Rank::Unloaded);
    let base = options.image_base.unwrap_or(if options.is_position_independent() { 0 } else { A::IMAGE_BASE });
    let base = base.next_multiple_of(loaded.map(|section| section.alignment).fold(page_size, u64::max));
    let relro_page_size = options.common_page_size.unwrap_or(A::COMMON_PAGE_SIZE).min(page_size);
    let end = assign(&mut sections, &segments, options, base, page_size, relro_page_size);
    segments::measure(&mut segments, &sections, base, page_size);

    let tls = segments.iter().find(|segment| segment.kind == elf::PT_TLS);
    let mut layout = Layout {
        placements: vec![Placement::default(); program.sections.len()].into(),
        base,
        tls_start: tls.map_or(0, |tls| tls.address),
        thread_pointer: tls.map_or(0, |tls| A::thread_pointer(tls.address, tls.memory_size, tls.alignment)),
        section_names,
        section_headers_offset: end.next_multiple_of(8),
        synthetics: [None; Synthetic::COUNT],
        sections,
        segments,
        veneers,
    };
    layout.record_placements(program, kept);
    Ok(layout)
}

fn ordered<'a, A: Arch>(
    options: &Options,
    tables: &Tables<'_>,
    mut sections: Vec<OutputSection<'a>>,
) -> Vec<OutputSection<'a>> {
    // An empty section that has no member cannot be referred to either.
    sections.retain(|section| !section.members.is_empty());
    let may_overflow_indices = sections.len() + Synthetic::COUNT >= elf::SHN_LORESERVE.into();
    for &synthetic in Synthetic::ALL {
        let parts = match synthetic {
            Synthetic::RelroPadding if options.relro && sections.iter().any(|it| it.rank.is_relro()) => vec![0],
            Synthetic::SectionNames => vec![0],
            Synthetic::SymbolSections if !may_overflow_indices => continue,
            _ => tables.parts::<A>(synthetic),
        };
        if parts.is_empty() {
            continue;
        }
        let mut section = synthetic.section(&parts);
        match synthetic {
            Synthetic::GotPlt if options.bind_now => section.rank = Rank::Relro,
            Synthetic::Copies => section.alignment = tables.slots.copies.writable.alignment,
            Synthetic::RelroCopies => section.alignment = tables.slots.copies.read_only.alignment,
            _ => {}
        }
        sections.push(section);
    }
    // Notes of one alignment share a segment; other tables stay close to the code, ahead of what may be huge.
    sections.sort_by_key(|section| match section.rank {
        Rank::Note => (section.rank, section.alignment),
        Rank::Data | Rank::Zeros => (section.rank, section.synthetic.is_none().into()),
        _ => (section.rank, 0),
    });
    // The TLS template as a whole must be aligned for each of its parts.
    let is_tls = |section: &&mut OutputSection<'_>| matches!(section.rank, Rank::TlsData | Rank::TlsZeros);
    let alignment = sections.iter_mut().filter(is_tls).map(|section| section.alignment).max();
    if let Some((first, alignment)) = sections.iter_mut().find(is_tls).zip(alignment) {
        first.alignment = alignment;
    }
    sections
}

/// Builds `.shstrtab`, which is the last section.
fn name_sections(sections: &mut [OutputSection<'_>]) -> Vec<u8> {
    let mut names = vec![0];
    for section in sections.iter_mut() {
        section.name_offset = names.len() as u32;
        names.extend(section.name.iter().chain(&[0]));
    }
    if let Some(table) = sections.last_mut() {
        (table.size, table.members[0].size) = (names.len() as u64, names.len() as u64);
    }
    names
}

/// Returns the file offset after the last section.
fn assign(
    sections: &mut [OutputSection<'_>],
    segments: &[Segment],
    options: &Options,
    base: u64,
    page_size: u64,
    relro_page_size: u64,
) -> u64 {
    let mut offset = FILE_HEADER_SIZE + PROGRAM_HEADER_SIZE * segments.len() as u64;
    let mut address = base + offset;
    let mut after_code = false;
    for (index, load) in segments.iter().filter(|segment| segment.kind == elf::PT_LOAD).enumerate() {
        let members = &mut sections[load.sections.clone()];
        let is_code = load.flags & elf::PF_X != 0;
        if index > 0 {
            let alignment = members.iter().map(|section| section.alignment).fold(page_size, u64::max);
            let isolated = options.separate_code && is_code != after_code;
            offset = offset.next_multiple_of(if isolated { page_size } else { members[0].alignment });
            address = address.next_multiple_of(alignment) + offset % alignment;
        }
        after_code = is_code;
        let distance = address.wrapping_sub(offset);
        let mut tls_end = 0;
        for section in members {
            section.address = address
                .max(if section.rank == Rank::TlsZeros { tls_end } else { 0 })
                .next_multiple_of(section.alignment);
            section.offset = section.address.wrapping_sub(distance);
            if section.synthetic == Some(Synthetic::RelroPadding) {
                section.size = address.next_multiple_of(relro_page_size) - address;
            }
            // Each thread gets its own zeros, so the template's take no room in the image.
            match section.rank {
                Rank::TlsZeros => tls_end = section.end(),
                _ => address = section.end(),
            }
            match section.kind {
                elf::SHT_NOBITS if section.rank != Rank::TlsZeros => section.offset = offset,
                elf::SHT_NOBITS => {}
                _ => offset = section.offset + section.size,
            }
        }
    }
    if options.separate_code && after_code {
        offset = offset.next_multiple_of(page_size);
    }
    for section in sections.iter_mut().filter(|section| section.rank == Rank::Unloaded) {
        section.offset = offset.next_multiple_of(section.alignment);
        offset = section.offset + section.file_size();
    }
    offset
}

impl Layout<'_> {
    fn record_placements(&mut self, program: &Program<'_>, kept: &Kept) {
        for (index, section) in (0..).zip(&self.sections) {
            if let Some(synthetic) = section.synthetic {
                self.synthetics[synthetic as usize] = Some(index);
            }
            for member in &section.members {
                if let Chunk::Input(id) = member.chunk {
                    self.placements[id] = Placement { address: section.address + member.offset, header: index + 1 };
                }
            }
        }
        for (id, &survivor) in kept.survivors.entries().filter(|&(id, &survivor)| id != survivor) {
            self.placements[id] = self.placements[survivor];
        }
        // Start-up code marks the beginning of the unwind data with a symbol in an empty `.eh_frame`.
        let frames =
            Placement { address: self.address_of(Synthetic::Frames), header: self.header_of(Synthetic::Frames) };
        for (id, _) in program.sections.entries().filter(|(_, section)| section.role == Role::Frames) {
            self.placements[id] = frames;
        }
    }
}
