//! Orders the output sections and gives each its address and file offset.
//!
//! A segment starts on a new page of memory, but in the file it follows the one before without a gap: its address
//! is chosen to agree with its offset, not the other way round.

use super::inputs::{LayoutInputs, align_thread_locals, check_size};
use super::segments::{self, Segment};
use super::thunks::Thunks;
use super::{Layout, scripted};
use crate::arch::Arch;
use crate::options::Options;
use crate::program::Program;
use crate::prune::Kept;
use crate::sections::{Chunk, OutputSection, Rank, Synthetic};
use crate::tables::Tables;
use ingot_diagnostics::Result;
use object::elf;

pub fn place<'a, A: Arch>(
    program: &Program<'a>,
    kept: &Kept,
    tables: &Tables<'_>,
    mut sections: Vec<OutputSection<'a>>,
    thunks: Thunks,
) -> Result<Layout<'a>> {
    let options = program.options;
    if !thunks.is_empty() {
        for section in &mut sections {
            add_islands(section, &thunks);
        }
    }
    let page_size = options.max_page_size.unwrap_or(A::MAX_PAGE_SIZE);
    let inputs = LayoutInputs {
        program,
        kept,
        tables,
        base: options.image_base.unwrap_or(if options.is_position_independent() { 0 } else { A::IMAGE_BASE }),
        page_size,
        common_page_size: options.common_page_size.unwrap_or(A::COMMON_PAGE_SIZE).min(page_size),
    };
    let is_scripted = scripted::is_needed(program);
    let has_relro = options.relro && !is_scripted && sections.iter().any(|section| section.rank.is_relro());
    let made = Synthetic::ALL.iter().filter(|synthetic| !synthetic.ends_file()).filter_map(|&synthetic| {
        let parts =
            if synthetic == Synthetic::RelroPadding && has_relro { vec![0] } else { tables.parts::<A>(synthetic) };
        let mut section = OutputSection::of_synthetic(synthetic, A::FORMAT, &parts)?;
        match synthetic {
            _ if options.relocatable => section.rank = Rank::Unloaded,
            Synthetic::GotPlt if options.bind_now => section.rank = Rank::Relro,
            Synthetic::Dynamic if options.read_only_dynamic => {
                section.flags &= !elf::SHF_WRITE;
                section.rank = Rank::ReadOnly;
            }
            Synthetic::Stubs => section.entry_size = A::stub_size(tables.notes.plt_style),
            Synthetic::Copies => section.alignment = tables.slots.copies.writable.alignment,
            Synthetic::RelroCopies => section.alignment = tables.slots.copies.read_only.alignment,
            _ => {}
        }
        Some(section)
    });
    sections.extend(made);
    // Notes of one alignment share a segment; other tables stay close to the code, ahead of what may be huge.
    sections.sort_by_key(|section| match section.rank {
        Rank::Note => (section.rank, section.alignment),
        Rank::Data | Rank::Zeros => (section.rank, section.synthetic.is_none().into()),
        _ => (section.rank, 0),
    });
    check_size(&sections)?;
    let layout = if is_scripted {
        scripted::place::<A>(inputs, sections)?
    } else {
        scripted::compute_symbols(inputs, place_by_rank::<A>(inputs, sections))?
    };
    Ok(Layout { thunks, ..layout })
}

fn add_islands(section: &mut OutputSection<'_>, thunks: &Thunks) {
    let mut end = 0_u64;
    for member in &mut section.members {
        if let Chunk::Input(id) = member.chunk {
            member.size = thunks.extended_size(id, member.size);
        }
        member.offset = end.next_multiple_of(1 << member.alignment_log2);
        end = member.offset + member.size;
    }
    section.size = end;
}

fn place_by_rank<'a, A: Arch>(inputs: LayoutInputs<'_, 'a>, mut sections: Vec<OutputSection<'a>>) -> Layout<'a> {
    let LayoutInputs { program: Program { options, .. }, page_size, .. } = inputs;
    if options.relocatable {
        return Layout::new::<A>(inputs, sections, Vec::new(), 0, A::FORMAT.file_header_size());
    }
    align_thread_locals(sections.iter_mut());
    let relro = segments::span(&sections, |section| options.relro && section.rank.is_relro());
    let mut segments = segments::plan(&sections, segments::loads(&sections, options), relro, options);
    let loaded = sections.iter().filter(|section| section.rank != Rank::Unloaded);
    let base = inputs.base.next_multiple_of(loaded.map(|section| section.alignment).fold(page_size, u64::max));
    let end = assign::<A>(&mut sections, &segments, options, base, page_size, inputs.common_page_size);
    segments::measure(A::FORMAT, &mut segments, &sections, base, page_size);
    Layout::new::<A>(inputs, sections, segments, base, end)
}

/// Returns the file offset after the last section that is loaded.
fn assign<A: Arch>(
    sections: &mut [OutputSection<'_>],
    segments: &[Segment],
    options: &Options,
    base: u64,
    page_size: u64,
    relro_page_size: u64,
) -> u64 {
    let mut offset = segments::headers_size(A::FORMAT, segments);
    let mut address = base + offset;
    let mut after_code = false;
    for (index, load) in segments.iter().filter(|segment| segment.kind == elf::PT_LOAD).enumerate() {
        let members = &mut sections[load.sections.clone()];
        let is_code = load.flags & elf::PF_X != 0;
        if index > 0 {
            let alignment = members.iter().map(|section| section.alignment).fold(page_size, u64::max);
            let isolated = options.separate_segments || options.separate_code && is_code != after_code;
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
    offset
}
