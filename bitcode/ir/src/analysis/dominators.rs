//! The dominator tree, by the iterative method of Cooper, Harvey and Kennedy.
//!
//! A block's immediate dominator is the nearest common ancestor of its predecessors in the tree. Blocks are named by
//! their ranks in reverse postorder, where a dominator always comes first, so that ancestor is found by moving the later
//! of two blocks up until they meet. Sweeps repeat until the tree stops changing; in a reducible graph the second only
//! confirms the first. The tree is then numbered in preorder, which makes a query two comparisons.

use super::adjacency::Adjacency;
use super::cfg::Cfg;
use crate::ir::BlockId;

pub struct Dominators {
    parents: Vec<Option<BlockId>>,
    children: Adjacency<BlockId>,
    /// Each block's preorder number, and the number after those of its whole subtree.
    intervals: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Self {
        let by_rank = parents_by_rank(cfg);
        let mut parents = vec![None; cfg.block_capacity()];
        let mut edges = Vec::with_capacity(cfg.order.len());
        let mut sizes = vec![1; cfg.order.len()];
        for rank in (1..cfg.order.len()).rev() {
            sizes[by_rank[rank] as usize] += sizes[rank];
        }
        let mut intervals = vec![(0, 0); cfg.block_capacity()];
        let mut next_free = vec![1; cfg.order.len()];
        intervals[0] = (0, sizes[0]);
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            let parent_rank = by_rank[rank] as usize;
            let parent = cfg.order[parent_rank];
            parents[block.index()] = Some(parent);
            edges.push((parent.0, block));
            let start = next_free[parent_rank];
            intervals[block.index()] = (start, start + sizes[rank]);
            next_free[parent_rank] += sizes[rank];
            next_free[rank] = start + 1;
        }
        Self { parents, children: Adjacency::new(cfg.block_capacity(), &edges), intervals }
    }

    /// The immediate dominator; `None` for the entry and for unreachable blocks.
    #[inline]
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        self.parents[block.index()]
    }

    /// In reverse postorder.
    pub fn children(&self, block: BlockId) -> &[BlockId] {
        self.children.of(block.index())
    }

    /// Whether every path to `b` passes `a`. Both must be reachable; a block dominates itself.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (start, end) = self.intervals[a.index()];
        (start..end).contains(&self.intervals[b.index()].0)
    }
}

fn parents_by_rank(cfg: &Cfg) -> Vec<u32> {
    const UNKNOWN: u32 = u32::MAX;
    let mut parents = vec![UNKNOWN; cfg.order.len()];
    parents[0] = 0;
    let mut climbed = vec![0usize; cfg.order.len()];
    let mut visit = 0;
    let mut changed = true;
    while changed {
        changed = false;
        for (rank, &block) in cfg.order.iter().enumerate().skip(1) {
            visit += 1;
            let known = cfg.predecessors(block).iter().map(|&from| cfg.rank(from));
            let mut known = known.filter(|&from| parents.get(from as usize).is_some_and(|&parent| parent != UNKNOWN));
            let mut common = known.next().unwrap_or(0);
            for mut other in known {
                while common != other {
                    if common > other {
                        common = parents[common as usize];
                    } else if climbed[other as usize] == visit {
                        // An earlier predecessor came this way. Going on would be quadratic in a join of thousands.
                        break;
                    } else {
                        climbed[other as usize] = visit;
                        other = parents[other as usize];
                    }
                }
            }
            changed |= parents[rank] != common;
            parents[rank] = common;
        }
    }
    parents
}
