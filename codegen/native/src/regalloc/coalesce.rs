//! Finds the copies between values, and joins values into webs so that the most frequent copies vanish.

use super::Problem;
use super::liveness::Liveness;
use super::segments::{Segments, merge, overlap};
use crate::lir::Value;
use crate::machine::Role;
use ingot_bitcode::analysis::Adjacency;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Joining takes time in the number of segments, so a web stops growing at this many.
const MAX_SEGMENTS: usize = 2000;

#[derive(Clone, Copy)]
pub struct Copy {
    pub from: Value,
    pub to: Value,
    pub cost: f32,
    /// The number of loops around it.
    pub depth: u32,
    /// It leads into the part of the function that has a frame, and must stay a copy.
    pub enters_frame: bool,
}

pub struct Copies {
    /// The dearest first.
    pub all: Vec<Copy>,
    /// For each value, positions in `all`.
    by_value: Adjacency<u32>,
}

pub struct Web {
    pub members: SmallVec<[Value; 2]>,
    pub segments: Segments,
}

impl Copies {
    pub fn new(problem: Problem<'_>, liveness: &Liveness) -> Self {
        let Problem { function, flow, selection, .. } = problem;
        let mut all = Vec::new();
        for &block in &selection.order {
            let own_depth = flow.loops.depth_of(block);
            for (index, edge) in function[block].edges.iter().enumerate() {
                let cost = problem.cost(flow.edge_frequency(block, index));
                let depth = own_depth.min(flow.loops.depth_of(edge.target));
                let enters_frame = problem.frame_start == Some(block);
                let pairs = edge.args.iter().zip(&function[edge.target].params);
                all.extend(pairs.map(|(&from, &to)| Copy { from, to, cost, depth, enters_frame }));
            }
        }
        for (index, operand) in selection.operands.iter().enumerate().filter(|(_, it)| it.role == Role::Tied) {
            let inst = liveness.insts[index];
            let to = selection.operands[selection.operands_of(inst).start].value;
            let depth = flow.loops.depth_of(selection.insts[inst as usize].block);
            // A move within a block is cheaper than one on an edge, which may also cost a jump.
            all.push(Copy { from: operand.value, to, cost: problem.cost_at(inst) * 0.45, depth, enters_frame: false });
        }
        let has_range = |value: Value| !liveness.ranges[value.index()].is_empty();
        all.retain(|copy| copy.from != copy.to && has_range(copy.from) && has_range(copy.to));
        all.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        let ends = all.iter().zip(0..).flat_map(|(copy, index)| [(copy.from.0, index), (copy.to.0, index)]);
        let by_value = Adjacency::new(selection.kinds.len(), &ends.collect::<Vec<_>>());
        Self { all, by_value }
    }

    pub fn positions_of(&self, value: Value) -> &[u32] {
        self.by_value.of(value.index())
    }
}

/// The webs that these copies make, in order. A value that none of them joins is in no web.
pub fn join<'a>(liveness: &Liveness, copies: impl Iterator<Item = &'a Copy>) -> Vec<Web> {
    let mut webs: Vec<Web> = Vec::new();
    let mut web_of: FxHashMap<Value, usize> = FxHashMap::default();
    for copy in copies.filter(|copy| !copy.enters_frame) {
        let [mut large, mut small] = [copy.from, copy.to].map(|value| {
            *web_of.entry(value).or_insert_with(|| {
                webs.push(Web::of(liveness, value));
                webs.len() - 1
            })
        });
        let size = webs[large].segments.len() + webs[small].segments.len();
        if large == small || size > MAX_SEGMENTS || overlap(&webs[large].segments, &webs[small].segments) {
            continue;
        }
        if webs[large].members.len() < webs[small].members.len() {
            std::mem::swap(&mut large, &mut small);
        }
        let members = std::mem::take(&mut webs[small].members);
        web_of.extend(members.iter().map(|&member| (member, large)));
        webs[large].segments = merge(&webs[large].segments, &webs[small].segments);
        webs[large].members.extend(members);
    }
    webs.retain(|web| web.members.len() > 1);
    webs
}

impl Web {
    pub fn of(liveness: &Liveness, value: Value) -> Self {
        Self { members: SmallVec::from_slice(&[value]), segments: liveness.ranges[value.index()].clone() }
    }
}
