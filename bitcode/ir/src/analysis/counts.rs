//! How often each block runs, given how each block's runs divide among its successors.
//!
//! The method is that of Wu and Larus. Loops are solved from the inside out: if one run of the header sends the share
//! `p` back to it, the loop goes round `1 / (1 - p)` times. With that known of every loop, one sweep in reverse
//! postorder over the forward edges gives each block's count.

use super::cfg::Cfg;
use super::loops::LoopTree;
use crate::ir::BlockId;

/// Keeps the trip count of an endless loop finite.
const MIN_EXIT_SHARE: f32 = 1e-7;

pub struct BlockCounts {
    counts: Vec<f32>,
    /// For a loop's header, how often the loop goes round.
    trips: Vec<f32>,
}

impl BlockCounts {
    /// Deeper loops count as part of the one around them, which keeps the analysis linear.
    pub const MAX_DEPTH: u32 = 8;

    /// `shares` gives the target and the probability of each edge of a block.
    pub fn new<'a>(cfg: &Cfg, loops: &LoopTree, shares: impl Fn(BlockId) -> &'a [(BlockId, f32)]) -> Self {
        let mut all = Self { counts: vec![0.0; cfg.block_capacity()], trips: vec![1.0; cfg.block_capacity()] };
        for id in loops.ids().rev().filter(|&id| loops[id].depth <= Self::MAX_DEPTH) {
            let mut blocks = loops.blocks(id).to_vec();
            blocks.sort_unstable_by_key(|&block| cfg.rank(block));
            let back = all.spread(cfg, &blocks, &shares);
            all.trips[blocks[0].index()] = 1.0 / (1.0 - back).max(MIN_EXIT_SHARE);
        }
        all.spread(cfg, &cfg.order, &shares);
        all
    }

    /// How often the block runs per call of the function.
    pub fn count(&self, block: BlockId) -> f32 {
        self.counts[block.index()]
    }

    /// As [`Self::count`], without the runs that come from the end of the block's own loop.
    pub fn entries(&self, block: BlockId) -> f32 {
        self.count(block) / self.trips[block.index()]
    }

    /// Sends one run into the first of `blocks`, which are in reverse postorder, and returns how much comes back.
    fn spread<'a>(&mut self, cfg: &Cfg, blocks: &[BlockId], shares: impl Fn(BlockId) -> &'a [(BlockId, f32)]) -> f32 {
        for block in blocks {
            self.counts[block.index()] = 0.0;
        }
        self.counts[blocks[0].index()] = 1.0;
        let mut back = 0.0;
        for &block in blocks {
            self.counts[block.index()] *= self.trips[block.index()];
            for &(target, share) in shares(block) {
                if target == blocks[0] {
                    back += self.count(block) * share;
                } else if cfg.rank(target) > cfg.rank(block) {
                    self.counts[target.index()] += self.count(block) * share;
                }
            }
        }
        back
    }
}
