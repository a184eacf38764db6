//! A snapshot of a function's control flow, with a guess at how often each block and edge runs.

use super::{BlockId, Exit, Function};
use ingot_bitcode::analysis::{Adjacency, BlockCounts, Cfg, Dominators, LoopTree};

/// The weight of an edge that leads only to a failure or a cold call, where the others weigh about one.
const COLD_WEIGHT: f32 = 1.0 / 2000.0;
/// The same for an edge that leaves a loop.
const EXIT_WEIGHT: f32 = 1.0 / 12.0;

pub struct Flow {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: LoopTree,
    counts: BlockCounts,
    shares: Adjacency<(BlockId, f32)>,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        let loops = LoopTree::new(&cfg);
        let is_doomed = find_doomed(function, &cfg, &loops);
        let mut shares = Vec::with_capacity(cfg.order.len() * 2);
        for &from in &cfg.order {
            let block = &function[from];
            let first = shares.len();
            for edge in &block.edges {
                let mut weight = edge.weight;
                let leaves_loop = loops.loop_of(from).is_some_and(|id| !loops.contains(id, edge.target));
                if !block.has_stated_weights && is_doomed[edge.target.index()] {
                    weight *= COLD_WEIGHT;
                } else if !block.has_stated_weights && leaves_loop {
                    weight *= EXIT_WEIGHT;
                }
                shares.push((from.0, (edge.target, weight.max(f32::MIN_POSITIVE))));
            }
            let total: f32 = shares[first..].iter().map(|(_, (_, weight))| weight).sum();
            for (_, (_, weight)) in &mut shares[first..] {
                *weight /= total;
            }
        }
        let shares = Adjacency::new(function.blocks.len(), &shares);
        let counts = BlockCounts::new(&cfg, &loops, |block| shares.of(block.index()));
        Self { cfg, dominators, loops, counts, shares }
    }

    /// How often the block runs for each call of the function.
    pub fn frequency(&self, block: BlockId) -> f32 {
        self.counts.count(block).clamp(1e-12, 1e12)
    }

    pub fn edge_frequency(&self, block: BlockId, edge: usize) -> f32 {
        self.frequency(block) * self.shares.of(block.index())[edge].1
    }

    /// The nearest block that dominates both.
    pub fn common_dominator(&self, mut a: BlockId, b: BlockId) -> BlockId {
        while !self.dominators.dominates(a, b) {
            a = self.dominators.parent(a).unwrap_or(BlockId::ENTRY);
        }
        a
    }
}

/// The blocks from which every path fails or makes a cold call.
fn find_doomed(function: &Function, cfg: &Cfg, loops: &LoopTree) -> Vec<bool> {
    let mut is_doomed = vec![false; function.blocks.len()];
    for &id in cfg.order.iter().rev() {
        let block = &function[id];
        let mut ahead = block.edges.iter().map(|edge| is_doomed[edge.target.index()]);
        is_doomed[id.index()] = match block.exit {
            _ if block.is_cold => true,
            Exit::Return | Exit::TailCall => false,
            Exit::Invoke => ahead.next() == Some(true),
            _ => ahead.all(|is_doomed| is_doomed) && loops.loop_of(id).is_none(),
        };
    }
    is_doomed
}
