//! The bytes that relaxation has taken out of a section, and what that does to offsets in it.

use std::ops::Range;

/// In order: each deleted range of the input, with the number of bytes deleted before it.
#[derive(Default)]
pub struct Deletions(Vec<(Range<u64>, u64)>);

impl Deletions {
    pub fn push(&mut self, range: Range<u64>) {
        if !range.is_empty() {
            self.0.push((range, self.total()));
        }
    }

    pub fn total(&self) -> u64 {
        self.0.last().map_or(0, |(range, earlier)| earlier + (range.end - range.start))
    }

    /// Where an offset of the input is now.
    pub fn moved(&self, offset: u64) -> u64 {
        let count = self.0.partition_point(|(range, _)| range.start < offset);
        self.0[..count]
            .last()
            .map_or(offset, |(range, earlier)| offset - earlier - (offset.min(range.end) - range.start))
    }

    /// Where a present offset was in the input.
    pub fn original(&self, offset: u64) -> u64 {
        let count = self.0.partition_point(|(range, earlier)| range.start - earlier <= offset);
        self.0[..count]
            .last()
            .map_or(offset, |(range, earlier)| offset.wrapping_add(earlier + (range.end - range.start)))
    }

    pub fn remove_from(&self, bytes: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(bytes.len());
        let mut start = 0;
        for (range, _) in &self.0 {
            kept.extend(&bytes[start..range.start as usize]);
            start = range.end as usize;
        }
        kept.extend(&bytes[start..]);
        kept
    }
}
