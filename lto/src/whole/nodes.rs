//! Numbers for the parameters and results of all functions, and propagation along a graph of them.

use crate::program::Program;
use ingot_bitcode::ir::{Adjacency, GlobalId};

pub struct Nodes {
    /// Each function's result, which its parameters follow.
    starts: Vec<u32>,
}

impl Nodes {
    pub fn new(program: &Program<'_>) -> Self {
        let sizes = program
            .module
            .globals
            .iter()
            .map(|global| global.body().map_or(0, |body| body.parameters.len() as u32 + 1));
        let ends = sizes.scan(0, |total, size| {
            *total += size;
            Some(*total)
        });
        Self { starts: [0].into_iter().chain(ends).collect() }
    }

    pub fn count(&self) -> usize {
        self.starts[self.starts.len() - 1] as usize
    }

    /// The function must have a body.
    pub fn result(&self, function: GlobalId) -> usize {
        self.starts[function.index()] as usize
    }

    /// `None` for a declaration, or for one of the variable arguments.
    pub fn parameter(&self, function: GlobalId, index: usize) -> Option<usize> {
        Some(self.result(function) + 1 + index).filter(|&node| node < self.starts[function.index() + 1] as usize)
    }

    pub fn parameters(&self, function: GlobalId) -> std::ops::Range<usize> {
        self.result(function) + 1..self.starts[function.index() + 1] as usize
    }
}

/// Lets states flow along edges until none changes. `join` takes the target's state, then the source's, and must
/// only ever climb a finite lattice.
pub fn propagate<T: Copy + PartialEq>(states: &mut [T], edges: &[(usize, usize)], join: impl Fn(T, T) -> T) {
    let pairs: Vec<(u32, u32)> = edges.iter().map(|&(from, to)| (from as u32, to as u32)).collect();
    let targets = Adjacency::new(states.len(), &pairs);
    let mut pending: Vec<usize> = (0..states.len()).collect();
    while let Some(from) = pending.pop() {
        for to in targets.of(from).iter().map(|&to| to as usize) {
            let joined = join(states[to], states[from]);
            if std::mem::replace(&mut states[to], joined) != joined {
                pending.push(to);
            }
        }
    }
}
