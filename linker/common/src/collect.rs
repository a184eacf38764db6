//! Small helpers for cutting and grouping work without making its order depend on threads or hashes.

use ingot_diagnostics::{Error, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Where parts of these lengths start when laid end to end, followed by their total length.
pub fn running_totals(lengths: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut totals = vec![0];
    let mut total = 0;
    for length in lengths {
        total += length;
        totals.push(total);
    }
    totals
}

/// Cuts a slice into consecutive parts of these lengths, for threads to fill.
pub fn split_by_lengths<T>(mut slice: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map(|length| slice.split_off_mut(..length).unwrap_or_default()).collect()
}

/// Groups items by key. Groups come in order of their first item, and each keeps the order of its own.
pub fn group_by_key<T, K: Hash + Eq>(items: impl Iterator<Item = T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let mut groups: Vec<Vec<T>> = Vec::new();
    let mut positions = FxHashMap::default();
    for item in items {
        let position = *positions.entry(key(&item)).or_insert_with(|| {
            groups.push(Vec::new());
            groups.len() - 1
        });
        groups[position].push(item);
    }
    groups
}

/// As [`group_by_key`], on all threads.
pub fn par_group_by_key<T, K>(items: &[T], key: impl Fn(&T) -> K + Sync) -> Vec<Vec<T>>
where
    T: Copy + Send + Sync,
    K: Hash + Eq,
{
    const CHUNK: usize = 8192;
    let runs: Vec<Vec<T>> =
        items.par_chunks(CHUNK).flat_map_iter(|chunk| group_by_key(chunk.iter().copied(), &key)).collect();
    let groups = group_by_key(runs.into_iter(), |run| key(&run[0]));
    groups.into_par_iter().map(|runs| runs.concat()).collect()
}

/// Runs jobs that may fail, and keeps either all their values or all their errors, in order.
pub fn all_or_errors<T: Send>(jobs: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    Error::gather(jobs.collect::<Vec<_>>())
}
