//! The export trie, in which the loader looks a name up edge by edge.
//!
//! The names are sorted, so those below a node are one run, and the prefix that they share is that of the run's first
//! and last. An edge holds its child's offset as a LEB128 number, whose length in turn moves the nodes after it.
//! Offsets start at zero and only rise as they are recomputed, so they converge.

use crate::bytes::Append;
use gimli::leb128::write::uleb128_size;
use rayon::prelude::*;

pub struct Export<'a> {
    pub name: &'a [u8],
    pub flags: u32,
    pub value: u64,
}

#[derive(Default)]
struct Node<'a> {
    /// The flags and the value, encoded, if a name ends here.
    terminal: Vec<u8>,
    edges: Vec<(&'a [u8], usize)>,
}

pub fn build(mut exports: Vec<Export<'_>>) -> Vec<u8> {
    if exports.is_empty() {
        return Vec::new();
    }
    exports.par_sort_unstable_by_key(|export| export.name);
    let mut nodes = vec![Node::default()];
    // A node, the names below it, and the length of the prefix that leads to it.
    let mut pending = vec![(0, exports.as_slice(), 0)];
    while let Some((node, mut below, depth)) = pending.pop() {
        if let Some((export, rest)) = below.split_first().filter(|(first, _)| first.name.len() == depth) {
            nodes[node].terminal.uleb(export.flags.into());
            nodes[node].terminal.uleb(export.value);
            below = rest;
        }
        for run in below.chunk_by(|a, b| a.name[depth] == b.name[depth]) {
            let first = &run[0].name[depth..];
            let last = &run[run.len() - 1].name[depth..];
            let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
            let child = nodes.len();
            nodes.push(Node::default());
            nodes[node].edges.push((&first[..shared], child));
            pending.push((child, run, depth + shared));
        }
    }
    let offsets = offsets(&nodes);
    let mut out = Vec::new();
    for node in &nodes {
        out.push(node.terminal.len() as u8);
        out.extend(&node.terminal);
        out.push(node.edges.len() as u8);
        for &(label, child) in &node.edges {
            out.c_string(label);
            out.uleb(offsets[child] as u64);
        }
    }
    out
}

/// A node's size depends on its children's offsets, so they are raised until they hold still.
fn offsets(nodes: &[Node<'_>]) -> Vec<usize> {
    let mut offsets = vec![0; nodes.len()];
    loop {
        let mut next = 0;
        let mut has_moved = false;
        for (index, node) in nodes.iter().enumerate() {
            has_moved |= std::mem::replace(&mut offsets[index], next) != next;
            let edges = node.edges.iter().map(|&(label, child)| label.len() + 1 + uleb128_size(offsets[child] as u64));
            next += 2 + node.terminal.len() + edges.sum::<usize>();
        }
        if !has_moved {
            return offsets;
        }
    }
}
