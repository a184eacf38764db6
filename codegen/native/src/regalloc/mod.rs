//! Register allocation by priority, with eviction.
//!
//! Each instruction has four *points*: fixed operands are moved into place, operands are read, results are written,
//! and fixed results are moved out. A value's live range is a list of segments of points.
//!
//! 1. Values that a block argument or a two-address instruction copies are joined into *webs*, where their ranges do
//!    not overlap.
//! 2. Long intervals choose a register first. One that finds none evicts intervals that would lose less by it.
//! 3. One that only calls keep out of a register is saved around them, if they are rare enough.
//! 4. Otherwise a web is cut where it enters a loop, and at last spilled. A spilled value lives in its slot, and gets
//!    short intervals as *caches*: for a loop that only reads it, or for a run of uses. They go through the same steps.
//!
//! Constants and addresses start as spilled, with their recipe in place of a slot, so the same caches hoist them out of
//! loops when a register is free. Spill costs come from block frequencies, which is what keeps cold paths and landing
//! pads from taking the registers of hot code.

mod assign;
mod checker;
mod coalesce;
mod liveness;
mod moves;
mod occupancy;
mod rewrite;
mod segments;
mod split;

pub use checker::check;
pub use segments::{Segment, Segments, covers, first_after, merge, overlap};

use crate::lir::{BlockId, Flow, Function, Value};
use crate::machine::{Kind, Location, Reg, RegSet, Registers, Selection};
use std::ops::Range;

/// All that the allocator reads.
#[derive(Clone, Copy)]
pub struct Problem<'a> {
    pub function: &'a Function,
    pub flow: &'a Flow,
    pub selection: &'a Selection,
    pub registers: &'a Registers,
    /// Not to be allocated.
    pub reserved: RegSet,
    /// The arguments of this block's jump should be outside the callee-saved registers.
    pub frame_start: Option<BlockId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The steps for this instruction begin.
    Before(u32),
    Move {
        to: Location,
        from: Location,
        kind: Kind,
        spare: Option<Reg>,
    },
    Swap(Reg, Reg),
    Inst(u32),
}

pub struct Spill {
    pub size: u32,
    pub uses: u32,
}

#[derive(Default)]
pub struct Allocation {
    /// For each operand.
    pub locations: Vec<Location>,
    pub spills: Vec<Spill>,
    /// The registers that were given out.
    pub used: RegSet,
    /// For each value, the place that it has throughout its range, if it has one.
    pub homes: Vec<Option<Location>>,
    /// The range of each value.
    pub ranges: Vec<Segments>,
    /// For each value whose register calls overwrite, the spill slot that has it during them.
    pub saves: Vec<Option<u32>>,
    steps: Vec<Step>,
    blocks: Vec<Range<u32>>,
    /// For each block, the position of its first edge in `edges`.
    first_edges: Vec<u32>,
    edges: Vec<Range<u32>>,
}

impl Allocation {
    pub fn block_steps(&self, block: BlockId) -> &[Step] {
        self.steps_in(&self.blocks[block.index()])
    }

    pub fn edge_steps(&self, block: BlockId, edge: usize) -> &[Step] {
        self.steps_in(&self.edges[self.first_edges[block.index()] as usize + edge])
    }

    fn steps_in(&self, range: &Range<u32>) -> &[Step] {
        &self.steps[range.start as usize..range.end as usize]
    }

    /// Whether a block or one of its edges uses a spill slot or a callee-saved register.
    pub fn needs_frame(&self, problem: Problem<'_>, block: BlockId) -> bool {
        let needs = |location: Location| location.needs_frame(problem.registers.preserved);
        let edges = (0..problem.function[block].edges.len()).flat_map(|edge| self.edge_steps(block, edge));
        self.block_steps(block).iter().chain(edges).any(|&step| match step {
            Step::Before(_) => false,
            Step::Move { to, from, .. } => needs(to) || needs(from),
            Step::Swap(a, b) => needs(Location::Reg(a)) || needs(Location::Reg(b)),
            Step::Inst(inst) => self.locations[problem.selection.operands_of(inst)].iter().any(|&it| needs(it)),
        })
    }
}

pub fn allocate(problem: Problem<'_>) -> Allocation {
    let liveness = liveness::Liveness::new(problem);
    let copies = coalesce::Copies::new(problem, &liveness);
    let mut allocator = assign::Allocator::new(problem, &liveness, &copies);
    allocator.run();
    let mut allocation = rewrite::rewrite(&allocator);
    allocation.ranges = liveness.ranges;
    allocation
}

impl Problem<'_> {
    fn is_constant(self, value: Value) -> bool {
        value.index() < self.function.nodes.len() && self.function.is_floating(value)
    }

    fn block_points(self, block: BlockId) -> Segment {
        let insts = &self.selection.blocks[block.index()];
        Segment { start: 4 * insts.start, end: 4 * insts.end }
    }

    /// What a load or a move costs where it runs this often. Even one that never runs takes space.
    fn cost(self, frequency: f32) -> f32 {
        const SPACE: f32 = 0.04;
        if self.function.is_small { 1.0 } else { frequency + SPACE }
    }

    fn cost_at(self, inst: u32) -> f32 {
        self.cost(self.flow.frequency(self.selection.insts[inst as usize].block))
    }
}
