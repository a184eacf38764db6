//! Rust that makes rustc use much of the IR: enums with niches, trait objects, closures, unwinding and `async`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering};

pub enum Tree {
    Leaf(u128),
    Pair(Box<Tree>, Option<Box<Tree>>),
    Text { text: String, weight: f32 },
}

static VISITS: AtomicU64 = AtomicU64::new(0);
thread_local!(static DEPTH: std::cell::Cell<u8> = const { std::cell::Cell::new(0) });

pub fn total(tree: &Tree) -> u128 {
    VISITS.fetch_add(1, Ordering::AcqRel);
    DEPTH.set(DEPTH.get().saturating_add(1));
    match tree {
        Tree::Leaf(value) => *value,
        Tree::Pair(left, right) => total(left) + right.as_deref().map_or(0, total),
        Tree::Text { text, weight } => (text.len() as f32 * weight) as u128,
    }
}

pub fn tally(items: &[&dyn Display]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    items.iter().for_each(|item| *counts.entry(item.to_string()).or_default() += 1);
    counts
}

pub fn later(tree: Tree) -> Box<dyn Future<Output = Option<u128>>> {
    Box::new(async move { std::panic::catch_unwind(|| total(&tree)).ok() })
}
