//! The live range of each value, found by walking back from its uses to its definition.
//!
//! That takes as long as the ranges are. Where thousands of values are live across thousands of blocks, those beyond
//! a budget get no range, and live in slots of their own.

use super::Problem;
use super::segments::{Segment, Segments, normalize};
use crate::lir::{BlockId, Value};
use crate::machine::Role;
use ingot_bitcode::analysis::Adjacency;

/// The blocks to visit for each instruction of the function.
const BUDGET: usize = 100;

pub struct Liveness {
    /// Empty for a value that is unused or constant, or was beyond the budget.
    pub ranges: Vec<Segments>,
    /// For each value, its operands in order.
    operands: Adjacency<u32>,
    /// For each value, the blocks whose edges pass it.
    senders: Adjacency<BlockId>,
    /// For each operand.
    pub insts: Vec<u32>,
    /// For each value that is defined, its block and its first point.
    pub definitions: Vec<Option<(BlockId, u32)>>,
}

/// The points at which an operand needs its value in its place.
pub fn points(inst: u32, role: Role) -> Segment {
    let (start, end) = match role {
        Role::Fixed(_) => (0, 1),
        Role::Use | Role::Any | Role::Tied => (0, 2),
        Role::Late | Role::LateAny => (0, 3),
        Role::EarlyDef => (1, 4),
        Role::Def | Role::Clobber(_) => (2, 4),
        Role::FixedDef(_) => (3, 4),
    };
    Segment { start: 4 * inst + start, end: 4 * inst + end }
}

impl Liveness {
    pub fn new(problem: Problem<'_>) -> Self {
        let Problem { function, selection, .. } = problem;
        let count = selection.kinds.len();
        let mut definitions = vec![None; count];
        let mut operands = Vec::with_capacity(selection.operands.len());
        let mut insts = Vec::with_capacity(selection.operands.len());
        for (inst, number) in selection.insts.iter().zip(0..) {
            for index in inst.operands.clone() {
                let operand = selection.operands[index as usize];
                insts.push(number);
                if operand.value.is_some() {
                    operands.push((operand.value.0, index));
                }
                if operand.role.is_def() {
                    definitions[operand.value.index()] = Some((inst.block, points(number, operand.role).start));
                }
            }
        }
        let mut senders = Vec::new();
        for &block in &selection.order {
            for param in &function[block].params {
                definitions[param.index()] = Some((block, problem.block_points(block).start));
            }
            senders.extend(function[block].edges.iter().flat_map(|edge| &edge.args).map(|arg| (arg.0, block)));
        }
        let operands = Adjacency::new(count, &operands);
        let senders = Adjacency::new(count, &senders);
        let mut liveness = Self { ranges: Vec::new(), operands, senders, insts, definitions };
        liveness.ranges = liveness.find_ranges(problem);
        liveness
    }

    pub fn operands_of(&self, value: Value) -> &[u32] {
        self.operands.of(value.index())
    }

    pub fn senders_of(&self, value: Value) -> &[BlockId] {
        self.senders.of(value.index())
    }

    fn find_ranges(&self, problem: Problem<'_>) -> Vec<Segments> {
        let Problem { selection, flow, .. } = problem;
        let mut ranges = vec![Segments::new(); self.definitions.len()];
        let mut budget = BUDGET * (selection.insts.len() + 1000);
        // The last value that was found to be live into each block, and out of it.
        let mut live_in = vec![Value::NONE; selection.blocks.len()];
        let mut live_out = vec![Value::NONE; selection.blocks.len()];
        let mut found = Vec::new();
        let mut pending = Vec::new();
        for (index, definition) in self.definitions.iter().enumerate() {
            let Some((home, first)) = *definition else { continue };
            let value = Value(index as u32);
            let mut own_end = (first | 3) + 1;
            // Only a parameter starts with its instruction.
            if first % 4 == 0 {
                own_end = first + 1;
            }
            let operand_use = |&operand: &u32| {
                let inst = self.insts[operand as usize];
                (selection.insts[inst as usize].block, points(inst, selection.operands[operand as usize].role).end)
            };
            let edge_use = |&block: &BlockId| (block, problem.block_points(block).end);
            pending.extend(self.operands_of(value).iter().map(operand_use));
            pending.extend(self.senders_of(value).iter().map(edge_use));
            found.clear();
            while let Some((block, end)) = pending.pop() {
                if block == home {
                    own_end = own_end.max(end);
                    continue;
                }
                found.push(Segment { start: problem.block_points(block).start, end });
                if std::mem::replace(&mut live_in[block.index()], value) != value && budget > 0 {
                    for from in flow.cfg.predecessors(block) {
                        if std::mem::replace(&mut live_out[from.index()], value) != value {
                            pending.push(edge_use(from));
                        }
                    }
                }
            }
            let own = Segment { start: first, end: own_end };
            if found.is_empty() {
                ranges[index].push(own);
            } else if budget > 0 {
                budget = budget.saturating_sub(found.len());
                found.push(own);
                ranges[index] = normalize(&mut found);
            }
        }
        ranges
    }
}
