//! Takes a file with several modules apart and puts it together again, for libLLVM, which reads one at a time.

use super::outline::{MAGIC, without_wrapper};
use crate::Result;
use crate::bitstream::codes::block;
use crate::bitstream::{Cursor, Entry, Record};

/// Makes a new file from what `change` makes of each module. It gets the bytes as they are unless they hold several.
pub fn map_modules<E>(
    bytes: &[u8],
    mut change: impl FnMut(&[u8]) -> std::result::Result<Vec<u8>, E>,
) -> std::result::Result<Vec<u8>, E> {
    let files = split_modules(bytes).unwrap_or_default();
    if files.len() < 2 {
        return change(bytes);
    }
    let mut joined = MAGIC.to_vec();
    for file in files {
        let changed = change(&file)?;
        // If it is no bitcode, whoever reads it says so.
        let Ok(blocks) = top_level_blocks(&changed) else { return Ok(changed) };
        for (_, contents) in blocks.into_iter().filter(|&(id, _)| id != block::SYMBOL_TABLE) {
            joined.extend_from_slice(contents);
        }
    }
    Ok(joined)
}

/// A file for each module, without the symbol table.
fn split_modules(bytes: &[u8]) -> Result<Vec<Vec<u8>>> {
    let mut files: Vec<Vec<u8>> = Vec::new();
    let mut next = MAGIC.to_vec();
    let mut complete = 0;
    for (id, contents) in top_level_blocks(bytes)? {
        match id {
            block::IDENTIFICATION => next.extend_from_slice(contents),
            block::MODULE => {
                next.extend_from_slice(contents);
                files.push(std::mem::replace(&mut next, MAGIC.to_vec()));
            }
            block::STRING_TABLE => {
                for file in &mut files[complete..] {
                    file.extend_from_slice(contents);
                }
                complete = files.len();
            }
            _ => {}
        }
    }
    Ok(files)
}

/// The id of each, and its bytes with its header.
fn top_level_blocks(bytes: &[u8]) -> Result<Vec<(u32, &[u8])>> {
    let bytes = without_wrapper(bytes)?;
    let mut blocks = Vec::new();
    let mut offset = MAGIC.len();
    while offset + 8 < bytes.len()
        && let Entry::Block(block) = Cursor::top_level(bytes, offset).next(&mut Record::default())?
    {
        blocks.push((block.id, &bytes[offset..block.end]));
        offset = block.end;
    }
    Ok(blocks)
}
