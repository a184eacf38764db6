//! Writes the output. It is cut into blocks that threads fill in a small buffer, hash for the build id while they
//! are still in the cache, and hand to the file. The cuts depend only on the layout, so the build id does too.

mod blocks;
mod compress;
mod debug_index;
mod encoding;
mod exception_index;
mod frames;
mod headers;
mod import_library;
mod linkage;
mod relocate;
mod retained;
mod symbols;
mod thunks;

pub use compress::compress;
pub use debug_index::debug_indexes;
pub use import_library::import_library;

use crate::arch::Arch;
use crate::layout::Image;
use crate::options::BuildId;
use crate::sections::Synthetic;
use crate::tables::BUILD_ID_OFFSET;
use blocks::{Block, cut, fill};
use ingot_diagnostics::{Error, Result};
use ingot_files::OutputFile;
use ingot_linker_common::collect::all_or_errors;
use object::elf;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use twox_hash::XxHash3_128;

pub fn create(path: &Path, size: u64) -> Result<OutputFile<'_>> {
    if path == Path::new("-") { OutputFile::standard_output(size) } else { OutputFile::create(path, size) }
}

/// Returns the complete file, for the caller to commit.
pub fn write<'a, A: Arch>(image: &Image<'a>) -> Result<OutputFile<'a>> {
    let options = image.program.options;
    let layout = image.layout;
    let file = create(image.program.resolved.loader.output(), layout.file_size())?;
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
        fill::<A>(image, block, buffer)?;
        put(block.section.offset + block.start, buffer)
    });
    let mut hashes = all_or_errors(results.into_par_iter()).map_err(without_repeats)?;
    if !layout.is_flat {
        hashes.push(put(0, &headers::file_and_program_headers::<A>(image))?);
        hashes.push(put(layout.section_headers_offset, &headers::section_headers(image))?);
    }

    if let BuildId::Hash(length) = &options.build_id
        && let Some(note) = layout.synthetic(Synthetic::BuildId)
    {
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
