//! The two hash tables through which a loader finds dynamic symbols.

use super::encoding::put_u32s;
use ingot_linker_common::ids::SymbolId;

const BLOOM_BITS_PER_SYMBOL: usize = 12;
const BLOOM_SHIFT: u32 = 26;
const SYMBOLS_PER_BUCKET: usize = 4;

/// `.gnu.hash`. It sorts `symbols`, given with their hashes, into the order that they must have from index `first` on.
pub fn gnu_table(symbols: &mut [(u32, SymbolId)], first: u32, word_size: u64) -> Vec<u8> {
    let word_bits = 8 * word_size as u32;
    let mut buckets = vec![0; (symbols.len() / SYMBOLS_PER_BUCKET).max(1)];
    let mut bloom = vec![0_u64; (symbols.len() * BLOOM_BITS_PER_SYMBOL / word_bits as usize).next_power_of_two()];
    let bucket_count = buckets.len() as u32;
    let bloom_count = bloom.len() as u32;
    symbols.sort_by_key(|&(hash, _)| hash % bucket_count);

    let mut chain = Vec::with_capacity(symbols.len());
    for run in symbols.chunk_by(|a, b| a.0 % bucket_count == b.0 % bucket_count) {
        buckets[(run[0].0 % bucket_count) as usize] = first + chain.len() as u32;
        for (position, &(hash, _)) in run.iter().enumerate() {
            bloom[(hash / word_bits % bloom_count) as usize] |=
                1 << (hash % word_bits) | 1 << ((hash >> BLOOM_SHIFT) % word_bits);
            chain.push(hash & !1 | u32::from(position + 1 == run.len()));
        }
    }
    let mut bytes = Vec::new();
    put_u32s(&mut bytes, [bucket_count, first, bloom_count, BLOOM_SHIFT]);
    bytes.extend(bloom.into_iter().flat_map(|word| word.to_le_bytes().into_iter().take(word_size as usize)));
    put_u32s(&mut bytes, buckets.into_iter().chain(chain));
    bytes
}

/// `.hash`, for the symbols of these names from index 1 on.
pub fn sysv_table<'a>(names: impl ExactSizeIterator<Item = &'a [u8]>) -> Vec<u8> {
    let count = names.len() + 1;
    let mut buckets = vec![0; count];
    let mut chain = vec![0; count];
    for (index, name) in (1..).zip(names) {
        chain[index] = std::mem::replace(&mut buckets[object::elf::hash(name) as usize % count], index as u32);
    }
    let mut bytes = Vec::new();
    put_u32s(&mut bytes, [count as u32; 2].into_iter().chain(buckets).chain(chain));
    bytes
}
