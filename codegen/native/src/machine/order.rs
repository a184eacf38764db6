//! Puts a function's blocks in order.
//!
//! A block comes after all of its warm predecessors but the latches, and a loop is finished before what follows it, so
//! most branches are short. Within that, a block is followed by its likeliest successor. Cold blocks come last.

use crate::lir::{BlockId, Exit, Flow, Function};
use ingot_bitcode::analysis::LoopId;

/// An edge is cold if it runs less than this share as often as its source and as the loop or function around its target.
const COLD_SHARE: f32 = 0.03;

struct Ordering<'a> {
    function: &'a Function,
    flow: &'a Flow,
    is_cold: Vec<bool>,
    is_placed: Vec<bool>,
    /// How many of its predecessors each block still waits for.
    waiting: Vec<u32>,
    /// For the function and then for each loop, the blocks that wait for none.
    ready: Vec<Vec<BlockId>>,
    order: Vec<BlockId>,
}

pub fn order_blocks(function: &Function, flow: &Flow, optimizes: bool) -> Vec<BlockId> {
    if !optimizes || flow.cfg.order.len() == 1 {
        return flow.cfg.order.clone();
    }
    let count = function.blocks.len();
    let mut ordering = Ordering {
        function,
        flow,
        is_cold: find_cold(function, flow),
        is_placed: vec![false; count],
        waiting: vec![0; count],
        ready: vec![Vec::new(); flow.loops.ids().count() + 1],
        order: Vec::with_capacity(flow.cfg.order.len()),
    };
    for &block in &flow.cfg.order {
        for edge in &function[block].edges {
            ordering.waiting[edge.target.index()] += u32::from(ordering.is_counted(block, edge.target));
        }
    }
    for is_cold in [false, true] {
        for &block in &flow.cfg.order {
            if ordering.is_cold[block.index()] == is_cold {
                ordering.place_from(block);
            }
        }
    }
    ordering.order
}

fn find_cold(function: &Function, flow: &Flow) -> Vec<bool> {
    let mut is_cold = vec![true; function.blocks.len()];
    is_cold[0] = false;
    for &id in &flow.cfg.order {
        let block = &function[id];
        if is_cold[id.index()] {
            continue;
        }
        for (index, edge) in block.edges.iter().enumerate() {
            let around = flow.loops.loop_of(edge.target).map_or(BlockId::ENTRY, |it| flow.loops[it].header);
            let usual = flow.frequency(id).min(flow.frequency(around));
            let is_choice = matches!(block.exit, Exit::Branch | Exit::Invoke);
            is_cold[edge.target.index()] &= is_choice && flow.edge_frequency(id, index) < usual * COLD_SHARE;
        }
    }
    is_cold
}

impl Ordering<'_> {
    fn is_counted(&self, from: BlockId, to: BlockId) -> bool {
        self.flow.cfg.rank(from) < self.flow.cfg.rank(to) && self.is_cold[from.index()] == self.is_cold[to.index()]
    }

    fn ready_in(&mut self, id: Option<LoopId>) -> &mut Vec<BlockId> {
        &mut self.ready[id.map_or(0, |id| id.index() + 1)]
    }

    fn place_from(&mut self, start: BlockId) {
        let loops = &self.flow.loops;
        let mut next = Some(start);
        while let Some(block) = next {
            if !std::mem::replace(&mut self.is_placed[block.index()], true) {
                self.order.push(block);
                self.release_successors(block);
            }
            let mut around = loops.loop_of(block);
            next = loop {
                match (self.ready_in(around).pop(), around) {
                    (None, Some(id)) => around = loops[id].parent,
                    (found, _) => break found,
                }
            };
        }
    }

    fn release_successors(&mut self, block: BlockId) {
        let loops = &self.flow.loops;
        let edges = &self.function[block].edges;
        // The last one pushed comes next.
        let is_swapped = edges.len() == 2 && self.flow.edge_frequency(block, 1) > self.flow.edge_frequency(block, 0);
        for step in 0..edges.len() {
            let target = edges[if is_swapped { step } else { edges.len() - 1 - step }].target;
            if !self.is_counted(block, target) {
                continue;
            }
            self.waiting[target.index()] -= 1;
            if self.waiting[target.index()] == 0 {
                let around = loops.loop_of(target);
                let around = around.and_then(|id| if loops[id].header == target { loops[id].parent } else { Some(id) });
                self.ready_in(around).push(target);
            }
        }
    }
}
