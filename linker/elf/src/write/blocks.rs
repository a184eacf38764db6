//! Cuts an output section into blocks, and fills a block with its final bytes.
//!
//! A block is a run of members that fits 256 KiB, or one larger member. Blocks never overlap, and filling one reads
//! only the inputs and the image, never another block's bytes. Threads can therefore fill them in any order.

use super::relocate::{self, Destination};
use super::{exception_index, frames, linkage, retained, symbols, thunks};
use crate::arch::Arch;
use crate::layout::Image;
use crate::sections::{Chunk, Member, OutputSection, Synthetic};
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::ids::SectionId;
use object::elf;
use rayon::prelude::*;

const BLOCK_SIZE: u64 = 256 << 10;

/// Consecutive members of one section.
pub struct Block<'a> {
    pub(super) section: &'a OutputSection<'a>,
    members: &'a [Member],
    /// Offsets in the section.
    pub(super) start: u64,
    end: u64,
}

impl Block<'_> {
    pub(super) fn size(&self) -> u64 {
        self.end - self.start
    }
}

pub fn cut<'a>(image: &Image<'_>, section: &'a OutputSection<'a>) -> Vec<Block<'a>> {
    let is_zeros = |member: &Member| match member.chunk {
        Chunk::Input(id) => image.program.sections[id].kind == elf::SHT_NOBITS,
        Chunk::Synthetic(Synthetic::Copies | Synthetic::RelroCopies, _) => true,
        _ => false,
    };
    let mut blocks: Vec<Block<'a>> = Vec::new();
    // Long runs of zeros are left as holes in the file.
    let members =
        section.members.iter().enumerate().filter(|(_, member)| section.kind != elf::SHT_NOBITS && !is_zeros(member));
    let mut first = 0;
    for (index, member) in members {
        let end = member.offset + member.size;
        match blocks.last_mut() {
            Some(block) if end - block.start <= BLOCK_SIZE && first + block.members.len() == index => {
                block.members = &section.members[first..=index];
                block.end = end;
            }
            previous => {
                // The gap before a block is its own to fill, if it is only padding.
                let follows = |block: &&mut Block<'_>| first + block.members.len() == index;
                let start =
                    previous.filter(follows).map(|block| block.end).filter(|end| member.offset - end < BLOCK_SIZE);
                first = index;
                blocks.push(Block {
                    section,
                    members: &section.members[index..=index],
                    start: start.unwrap_or(member.offset),
                    end,
                });
            }
        }
    }
    blocks
}

pub fn fill<A: Arch>(image: &Image<'_>, block: &Block<'_>, buffer: &mut Vec<u8>) -> Result<()> {
    buffer.clear();
    match block.section.name {
        b".init" | b".fini" => buffer.extend((block.start..block.end).map(|offset| A::NOP[offset as usize % 4])),
        _ => buffer.resize(block.size() as usize, if block.section.has(elf::SHF_EXECINSTR) { A::TRAP } else { 0 }),
    }
    let mut errors = Vec::new();
    for member in block.members {
        let out = &mut buffer[(member.offset - block.start) as usize..][..member.size as usize];
        let address = block.section.address + member.offset;
        match member.chunk {
            Chunk::Input(id) => input::<A>(image, id, address, out, &mut errors),
            Chunk::Synthetic(section, part) => synthetic::<A>(image, section, part, address, out, &mut errors),
            Chunk::Pattern(pattern) => {
                for (byte, &value) in out.iter_mut().zip(pattern.iter().cycle()) {
                    *byte = value;
                }
            }
            Chunk::Relocations(id) => retained::relocations(image, id, out, &mut errors),
            Chunk::FrameRelocations(part) => retained::frame_relocations(image, part, out, &mut errors),
            Chunk::Group(object, group) => retained::group(image, object, group, out),
            Chunk::Prepared(index) => out.copy_from_slice(&image.layout.prepared[index as usize]),
        }
    }
    Error::unless_empty(errors)
}

/// All the bytes of a section, for what is derived from them.
pub fn contents<A: Arch>(image: &Image<'_>, section: &OutputSection<'_>) -> Result<Vec<u8>> {
    let blocks = all_or_errors(cut(image, section).into_par_iter().map(|block| {
        let mut buffer = Vec::new();
        fill::<A>(image, &block, &mut buffer)?;
        Ok((block.start as usize, buffer))
    }))?;
    let mut bytes = vec![0; section.file_size() as usize];
    for (start, block) in blocks {
        bytes[start..][..block.len()].copy_from_slice(&block);
    }
    Ok(bytes)
}

fn input<A: Arch>(image: &Image<'_>, id: SectionId, address: u64, out: &mut [u8], errors: &mut Vec<Diagnostic>) {
    let section = &image.program.sections[id];
    if let Some(pieces) = &section.pieces {
        return image.kept.merged.write(section.data, pieces, out);
    }
    let bytes = &mut out[..section.data.len()];
    bytes.copy_from_slice(section.data);
    let Some(object) = image.program.object_of(section) else { return };
    let destination = Destination { bytes, address, section: id, start: 0, errors };
    if image.program.options.relocatable {
        if !A::FORMAT.has_addends {
            retained::store_addends::<A>(image, object, section.relocations, destination);
        }
    } else if section.has(elf::SHF_ALLOC) {
        relocate::apply_loaded::<A>(image, object, section.relocations, destination);
    } else {
        relocate::apply_unloaded::<A>(image, object, destination);
    }
    if A::NEEDS_THUNKS && !image.layout.thunks.is_empty() {
        thunks::finish_section(image, id, address, out, errors);
    }
}

fn synthetic<A: Arch>(
    image: &Image<'_>,
    section: Synthetic,
    part: u32,
    address: u64,
    out: &mut [u8],
    errors: &mut Vec<Diagnostic>,
) {
    // A script may have put it among code, whose gaps are not zeros.
    if !matches!(section, Synthetic::Plt | Synthetic::Stubs) {
        out.fill(0);
    }
    match section {
        Synthetic::EhFrame => frames::records::<A>(image, part, address, out, errors),
        Synthetic::EhFrameHdr => {
            if let Err(error) = frames::index(image, address, out) {
                errors.push(error);
            }
        }
        Synthetic::ExceptionIndex => exception_index::write(image, address, out, errors),
        Synthetic::DynamicSymbols => symbols::dynamic_symbols(image, out),
        Synthetic::Symbols => symbols::symbols(image, part, out),
        Synthetic::SymbolSections => symbols::extended_indices(image, part, out),
        Synthetic::SymbolNames => symbols::names(image, part, out),
        Synthetic::Relocations => linkage::relocations::<A>(image, out),
        Synthetic::PltRelocations => linkage::plt_relocations::<A>(image, out),
        Synthetic::PackedRelocations => linkage::packed_relocations(image, out),
        Synthetic::Plt => linkage::plt::<A>(image, out),
        Synthetic::Stubs => linkage::stubs::<A>(image, out),
        Synthetic::Got => linkage::got::<A>(image, out),
        Synthetic::GotPlt => linkage::got_plt::<A>(image, out),
        Synthetic::Dynamic => linkage::dynamic(image, out),
        Synthetic::SectionNames => out.copy_from_slice(&image.layout.section_names),
        _ => out.copy_from_slice(image.tables.fixed_contents(section)),
    }
}
