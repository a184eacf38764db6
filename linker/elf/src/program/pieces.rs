//! Cuts a mergeable section into its strings or constants.

use ingot_linker_common::ParseResult;
use std::ops::Range;
use twox_hash::XxHash3_64;

/// The section is indexed in steps of this many bytes, so that finding a piece takes no search.
const STEP: usize = 64;

pub struct Pieces {
    /// The number of its first piece among those of the whole program.
    pub first: usize,
    pub hashes: Vec<u32>,
    /// Where each piece starts, then where the last one ends.
    bounds: Vec<u32>,
    /// The piece that holds the first byte of each step.
    index: Vec<u32>,
}

impl Pieces {
    /// `data` is not empty and shorter than 4 GiB; `unit` is the size of a constant or of a character.
    pub fn split(data: &[u8], unit: usize, strings: bool) -> ParseResult<Self> {
        let mut bounds = vec![0];
        if strings && unit == 1 {
            bounds.extend(memchr::memchr_iter(0, data).map(|end| end as u32 + 1));
        } else {
            let ends =
                data.chunks_exact(unit).enumerate().filter(|(_, it)| !strings || it.iter().all(|&byte| byte == 0));
            bounds.extend(ends.map(|(index, _)| ((index + 1) * unit) as u32));
        }
        if bounds.last() != Some(&(data.len() as u32)) {
            return Err("a mergeable section ends in the middle of a string or constant".into());
        }
        let mut hashes = Vec::with_capacity(bounds.len() - 1);
        let mut index = Vec::with_capacity(data.len().div_ceil(STEP));
        for (piece, pair) in bounds.windows(2).enumerate() {
            hashes.push(XxHash3_64::oneshot(&data[pair[0] as usize..pair[1] as usize]) as u32);
            index.resize((pair[1] as usize).div_ceil(STEP), piece as u32);
        }
        Ok(Self { first: 0, hashes, bounds, index })
    }

    pub fn len(&self) -> usize {
        self.hashes.len()
    }

    pub fn range(&self, piece: usize) -> Range<usize> {
        self.bounds[piece] as usize..self.bounds[piece + 1] as usize
    }

    /// The piece that holds an offset, by its number in the whole program, and the offset within it.
    /// An offset beyond the section counts from the last piece.
    #[inline]
    pub fn find(&self, offset: u64) -> (usize, u64) {
        let last = self.len() - 1;
        let mut piece = self.index.get(offset as usize / STEP).map_or(last, |&piece| piece as usize);
        while piece < last && u64::from(self.bounds[piece + 1]) <= offset {
            piece += 1;
        }
        (self.first + piece, offset - u64::from(self.bounds[piece]))
    }
}
