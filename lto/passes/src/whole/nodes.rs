//! Numbers for the parameters and results of all functions, and propagation along a graph of them.

use crate::program::Program;
use ingot_bitcode::ir::{Adjacency, GlobalId};

/// A function's result or one of its parameters. Unlike a number from [`Nodes`], it means the same in every link.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Port {
    function: GlobalId,
    /// Zero for the result.
    position: u32,
}

ingot_bitcode::encodable!(struct Port { function, position });

impl Port {
    /// `None` for a declaration.
    pub fn result(program: &Program<'_>, function: GlobalId) -> Option<Self> {
        program[function].body().map(|_| Self { function, position: 0 })
    }

    /// `None` for a declaration, or for one of the variable arguments.
    pub fn parameter(program: &Program<'_>, function: GlobalId, index: usize) -> Option<Self> {
        (index < program[function].body()?.parameters.len()).then_some(Self { function, position: index as u32 + 1 })
    }

    pub fn parameters(program: &Program<'_>, function: GlobalId) -> impl Iterator<Item = Self> + use<> {
        let count = program[function].body().map_or(0, |body| body.parameters.len() as u32);
        (1..=count).map(move |position| Self { function, position })
    }
}

/// Most functions make the same flow many times.
pub fn without_repeats<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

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

    pub fn of(&self, port: Port) -> usize {
        self.result(port.function) + port.position as usize
    }

    pub fn edges<'a>(&self, edges: impl Iterator<Item = &'a (Port, Port)>) -> Vec<(usize, usize)> {
        edges.map(|&(from, to)| (self.of(from), self.of(to))).collect()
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
