//! A snapshot of a body's control flow.

use super::adjacency::Adjacency;
use crate::ir::{BlockId, Body};

pub struct Cfg {
    /// The reachable blocks in reverse postorder: each comes before its successors, back edges aside.
    pub order: Vec<BlockId>,
    ranks: Vec<u32>,
    predecessors: Adjacency<BlockId>,
}

const UNREACHABLE: u32 = u32::MAX;

impl Cfg {
    pub fn new(body: &Body) -> Self {
        Self::of_graph(body.blocks.len(), |block| body.successors(block))
    }

    /// For any graph of `count` blocks that is entered at the first.
    pub fn of_graph<I: DoubleEndedIterator<Item = BlockId>>(count: usize, successors: impl Fn(BlockId) -> I) -> Self {
        let mut edges = Vec::with_capacity(count * 2);
        for block in (0..count).map(BlockId::new) {
            edges.extend(successors(block).map(|successor| (successor.0, block)));
        }
        let mut ranks = vec![UNREACHABLE; count];
        let mut order = Vec::with_capacity(count);
        let mut stack = Vec::new();
        // A body that is still being built may have no block.
        if let Some(rank) = ranks.first_mut() {
            *rank = 0;
            stack.push((BlockId::ENTRY, successors(BlockId::ENTRY)));
        }
        while let Some((block, pending)) = stack.last_mut() {
            match pending.rfind(|successor| ranks[successor.index()] == UNREACHABLE) {
                Some(next) => {
                    ranks[next.index()] = 0;
                    stack.push((next, successors(next)));
                }
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        for (rank, block) in order.iter().enumerate() {
            ranks[block.index()] = rank as u32;
        }
        Self { order, ranks, predecessors: Adjacency::new(count, &edges) }
    }

    /// One entry per edge, unreachable predecessors included.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block.index())
    }

    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.ranks[block.index()] != UNREACHABLE
    }

    /// The position in [`Self::order`].
    #[inline]
    pub fn rank(&self, block: BlockId) -> u32 {
        self.ranks[block.index()]
    }

    pub fn block_capacity(&self) -> usize {
        self.ranks.len()
    }

    /// Whether any reachable block can run again after itself.
    pub fn has_cycle(&self) -> bool {
        let goes_back = |from: BlockId, to| self.is_reachable(from) && self.rank(from) >= self.rank(to);
        self.order.iter().any(|&block| self.predecessors(block).iter().any(|&from| goes_back(from, block)))
    }
}
