//! Writes the output. It is cut into blocks that threads fill in a small buffer, hash for the build id while they
//! are still in the cache, and hand to the file. The cuts depend only on the layout, so the build id does too.

mod compress;
mod frames;
mod headers;
mod image;
mod linkage;
mod retained;
mod symbols;
mod veneers;

pub use compress::compress;
pub use image::Image;

use super::arch::Arch;
use super::layout::{Chunk, Member, OutputSection, Synthetic};
use super::relocate::{self, Destination};
use super::tables::BUILD_ID_OFFSET;
use crate::options::BuildId;
use ingot_diagnostics::{Diagnostic, Error, Result};
use ingot_files::OutputFile;
use ingot_linker_common::collect::all_or_errors;
use ingot_linker_common::ids::SectionId;
use object::elf;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use twox_hash::XxHash3_128;

const BLOCK_SIZE: u64 = 256 << 10;

/// Consecutive members of one section.
struct Block<'a> {
    section: &'a OutputSection<'a>,
    members: &'a [Member],
    /// Offsets in the section.
    start: u64,
    end: u64,
}

impl Block<'_> {
    fn size(&self) -> u64 {
        self.end - self.start
    }
}

/// Returns the complete file, for the caller to commit.
pub fn write<'a, A: Arch>(image: &Image<'a>) -> Result<OutputFile<'a>> {
    let options = image.program.options;
    let layout = image.layout;
    let file = OutputFile::create(&options.output, layout.file_size())?;
    let put = |offset: u64, bytes: &[u8]| {
        file.write_at(offset, bytes)?;
        Ok(if matches!(options.build_id, BuildId::Hash(_)) { XxHash3_128::oneshot(bytes) } else { 0 })
    };
    let stored =
        layout.sections.iter().filter(|section| !layout.is_flat || section.has(elf::SHF_ALLOC) && section.size > 0);
    let blocks: Vec<Block<'_>> = stored.flat_map(|section| cut(image, section)).collect();
    // A file that is mostly holes stays sparse.
    if blocks.iter().map(Block::size).sum::<u64>() > layout.file_size() / 2 {
        file.reserve(layout.file_size());
    }
    let results = largest_first(&blocks, |block, buffer| {
        fill::<A>(image, block, buffer).and_then(|()| put(block.section.offset + block.start, buffer))
    });
    let mut hashes = all_or_errors(results.into_par_iter()).map_err(without_repeats)?;
    if !layout.is_flat {
        hashes.push(put(0, &headers::file_and_program_headers::<A>(image))?);
        hashes.push(put(layout.section_headers_offset, &headers::section_headers(image))?);
    }

    if let (BuildId::Hash(length), Some(note)) = (&options.build_id, layout.synthetic(Synthetic::BuildId)) {
        let summary: Vec<u8> = hashes.iter().flat_map(|hash| hash.to_le_bytes()).collect();
        let id = [0, 1].map(|seed| XxHash3_128::oneshot_with_seed(seed, &summary).to_le_bytes());
        file.write_at(note.offset + BUILD_ID_OFFSET, &id.as_flattened()[..*length])?;
    }
    Ok(file)
}

/// Works through the blocks so that no thread is left alone with a large one at the end. Each thread reuses one
/// buffer. The results come back in the order of the blocks.
fn largest_first<T: Send>(blocks: &[Block<'_>], work: impl Fn(&Block<'_>, &mut Vec<u8>) -> T + Sync) -> Vec<T> {
    let mut queue: Vec<usize> = (0..blocks.len()).collect();
    queue.sort_by_key(|&index| Reverse(blocks[index].size()));
    let next = AtomicUsize::new(0);
    let queue = &queue;
    let next = &next;
    let work = &work;
    let workers = (0..rayon::current_num_threads()).into_par_iter().flat_map_iter(|_| {
        let mut buffer = Vec::new();
        let claimed = std::iter::from_fn(move || queue.get(next.fetch_add(1, Relaxed)));
        claimed.map(move |&index| (index, work(&blocks[index], &mut buffer)))
    });
    let mut results: Vec<(usize, T)> = workers.collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// A full disk fails every block in the same way.
fn without_repeats(mut error: Error) -> Error {
    error.0.dedup();
    error
}

fn cut<'a>(image: &Image<'_>, section: &'a OutputSection<'a>) -> Vec<Block<'a>> {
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

fn fill<A: Arch>(image: &Image<'_>, block: &Block<'_>, buffer: &mut Vec<u8>) -> Result<()> {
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
                out.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, &value)| *byte = value)
            }
            Chunk::Relocations(id) => retained::relocations(image, id, out, &mut errors),
            Chunk::FrameRelocations(part) => retained::frame_relocations(image, part, out, &mut errors),
            Chunk::Group(object, group) => retained::group(image, object, group, out),
            Chunk::Packed(index) => out.copy_from_slice(&image.layout.packed[index as usize]),
        }
    }
    Error::unless_empty(errors)
}

fn input<A: Arch>(image: &Image<'_>, id: SectionId, address: u64, out: &mut [u8], errors: &mut Vec<Diagnostic>) {
    let section = &image.program.sections[id];
    if let Some(pieces) = &section.pieces {
        return image.kept.merged.write(section.data, pieces, out);
    }
    let bytes = &mut out[..section.data.len()];
    bytes.copy_from_slice(section.data);
    let Some(object) = image.program.object_of(section).filter(|_| !image.program.options.relocatable) else { return };
    let destination = Destination { bytes, address, section: id, start: 0, errors };
    if section.has(elf::SHF_ALLOC) {
        relocate::apply_loaded::<A>(image, object, section.relocations, destination);
    } else {
        relocate::apply_unloaded::<A>(image, object, destination);
    }
    if A::HAS_VENEERS && !image.layout.veneers.is_empty() {
        veneers::finish_section(image, id, address, out, errors);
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
        Synthetic::Frames => frames::records::<A>(image, part, address, out, errors),
        Synthetic::FrameIndex => errors.extend(frames::index(image, address, out).err()),
        Synthetic::DynamicSymbols => symbols::dynamic_symbols(image, out),
        Synthetic::Symbols => symbols::symbols(image, part, out),
        Synthetic::SymbolSections => symbols::extended_indices(image, part, out),
        Synthetic::SymbolNames => symbols::names(image, part, out),
        Synthetic::Relocations => linkage::relocations::<A>(image, out),
        Synthetic::PltRelocations => linkage::plt_relocations::<A>(image, out),
        Synthetic::PackedRelocations => linkage::packed_relocations(image, out),
        Synthetic::Plt => linkage::plt::<A>(image, out),
        Synthetic::Stubs => linkage::stubs::<A>(image, out),
        Synthetic::Got => linkage::got(image, out),
        Synthetic::GotPlt => linkage::got_plt::<A>(image, out),
        Synthetic::Dynamic => linkage::dynamic(image, out),
        Synthetic::SectionNames => out.copy_from_slice(&image.layout.section_names),
        _ => out.copy_from_slice(image.tables.fixed_contents(section)),
    }
}

/// Fills `out` with values of one size.
fn put_all<T: object::Pod>(out: &mut [u8], values: impl IntoIterator<Item = T>) {
    for (place, value) in out.chunks_exact_mut(size_of::<T>()).zip(values) {
        place.copy_from_slice(object::pod::bytes_of(&value));
    }
}
