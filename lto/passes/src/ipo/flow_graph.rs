//! A graph whose nodes are the parameters and results of all functions, and propagation along its edges.

use crate::engine::{Program, View};
use ingot_bitcode::ir::{Adjacency, GlobalId};
use std::ops::Range;

/// A function's result or one of its parameters. Unlike a number from [`PortNumbers`], it means the same in every link.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Port {
    function: GlobalId,
    /// Zero for the result.
    position: u32,
}

ingot_bitcode::encodable!(struct Port { function, position });

impl Port {
    /// `None` for a declaration.
    pub fn result(view: &View<'_>, function: GlobalId) -> Option<Self> {
        view.interface(function).has_body().then_some(Self { function, position: 0 })
    }

    /// `None` for a declaration, or for one of the variable arguments.
    pub fn parameter(view: &View<'_>, function: GlobalId, index: usize) -> Option<Self> {
        (index < view.parameters(function)?.len()).then_some(Self { function, position: index as u32 + 1 })
    }

    pub fn parameters(view: &View<'_>, function: GlobalId) -> impl Iterator<Item = Self> + use<> {
        let count = view.parameters(function).map_or(0, <[_]>::len) as u32;
        (1..=count).map(move |position| Self { function, position })
    }
}

/// Most functions make the same flow many times.
pub fn sorted_unique<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

/// A dense number for each port.
pub struct PortNumbers {
    /// Each function's result, which its parameters follow.
    starts: Vec<u32>,
}

impl PortNumbers {
    pub fn new(program: &Program<'_>) -> Self {
        let view = program.view();
        let mut starts = vec![0];
        let mut total = 0;
        for id in program.ids() {
            if let Some(parameters) = view.parameters(id) {
                total += parameters.len() as u32 + 1;
            }
            starts.push(total);
        }
        Self { starts }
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

    pub fn parameters(&self, function: GlobalId) -> Range<usize> {
        self.result(function) + 1..self.starts[function.index() + 1] as usize
    }

    /// The result and then the parameters.
    pub fn ports(&self, function: GlobalId) -> Range<usize> {
        self.result(function)..self.starts[function.index() + 1] as usize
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
            if states[to] != joined {
                states[to] = joined;
                pending.push(to);
            }
        }
    }
}
