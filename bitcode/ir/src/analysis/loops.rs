//! The loops of a function and how they nest, irreducible ones included.
//!
//! The definition is Havlak's. An edge *retreats* if its target does not come after its source in reverse postorder.
//! The target of such an edge is a *header*, and its loop is all blocks that can reach it without passing a block that
//! comes before it. Two loops are disjoint or nested, and every cycle of the graph lies in a loop. A loop that is
//! entered only at its header is a natural loop, as LLVM's `LoopInfo` finds it. Any other is *irreducible*, and which
//! of its entries is the header depends on the order of the search.
//!
//! Blocks are visited last to first, so inner loops are found before outer ones. A loop's blocks are collected by walking
//! edges backwards from its latches, and are then merged into the header with union-find. An outer loop thus steps
//! over a finished inner one as if it were one block.
//!
//! The invariant is that, when a block is visited, the only forward edges known are those that start at it or after it.
//! A backward walk therefore cannot leave the loop by a side entry, and can use up each edge that it follows. This is
//! Ramalingam's repair of Havlak's algorithm, which otherwise hands the side entries of a loop to each loop around it
//! in turn and takes quadratic time.

use super::adjacency::Adjacency;
use super::cfg::Cfg;
use crate::ir::{BlockId, Body};
use std::ops::{Index, Range};

handle! {
    /// A loop of one [`LoopTree`]. Loops are numbered in the order of their headers, so outer ones come first.
    LoopId dense
}

#[derive(Clone, Debug)]
pub struct Loop {
    pub header: BlockId,
    /// The innermost loop around this one.
    pub parent: Option<LoopId>,
    /// One for an outermost loop.
    pub depth: u32,
    /// Whether the header is the only way in, and so dominates the loop.
    pub is_reducible: bool,
    /// Where the loop's blocks are in [`LoopTree::blocks`].
    positions: Range<u32>,
}

pub struct LoopTree {
    loops: Vec<Loop>,
    /// For each block, the innermost loop that it is in.
    innermost: Vec<Option<LoopId>>,
    /// The blocks that are in loops, arranged so that those of any one loop stand together.
    blocks: Vec<BlockId>,
}

impl Index<LoopId> for LoopTree {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id.index()]
    }
}

impl LoopTree {
    pub fn new(cfg: &Cfg) -> Self {
        let mut tree = Self { loops: Vec::new(), innermost: vec![None; cfg.block_capacity()], blocks: Vec::new() };
        if cfg.has_cycle() {
            tree.arrange(cfg, &find_nesting(cfg));
        }
        tree
    }

    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// All loops, each before those inside it.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        (0..self.loops.len()).map(LoopId::new)
    }

    /// The innermost loop that a block is in.
    pub fn loop_of(&self, block: BlockId) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// How many loops a block is in.
    pub fn depth_of(&self, block: BlockId) -> u32 {
        self.loop_of(block).map_or(0, |id| self[id].depth)
    }

    /// Whether a block is in a loop, at any depth. Takes constant time.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loop_of(block).is_some_and(|inner| self[id].positions.contains(&self[inner].positions.start))
    }

    /// All blocks of a loop, the header first. They are in reverse postorder, except that an inner loop's blocks all
    /// follow its header.
    pub fn blocks(&self, id: LoopId) -> &[BlockId] {
        let positions = &self[id].positions;
        &self.blocks[positions.start as usize..positions.end as usize]
    }

    /// The source of each edge from inside a loop to its header.
    pub fn latches(&self, cfg: &Cfg, id: LoopId) -> impl Iterator<Item = BlockId> {
        cfg.predecessors(self[id].header).iter().copied().filter(move |&from| self.contains(id, from))
    }

    /// The source and target of each edge that leaves a loop.
    pub fn exits(&self, body: &Body, id: LoopId) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges = self.blocks(id).iter().flat_map(|&from| body.successors(from).map(move |to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(id, to))
    }

    /// Numbers the loops and lays out their blocks. A header comes before its loop's blocks, so one sweep is enough.
    fn arrange(&mut self, cfg: &Cfg, nodes: &[Node]) {
        // For each loop, where its next block or inner loop goes.
        let mut next_free: Vec<u32> = Vec::new();
        for (rank, (&block, node)) in (0..).zip(cfg.order.iter().zip(nodes)) {
            let outer = node.enclosing.and_then(|header| self.loop_of(cfg.order[header as usize]));
            let start = match outer {
                Some(outer) => {
                    let start = next_free[outer.index()];
                    next_free[outer.index()] += node.size;
                    self.blocks[start as usize] = block;
                    start
                }
                None if node.is_header => {
                    let start = self.blocks.len();
                    self.blocks.resize(start + node.size as usize, block);
                    start as u32
                }
                None => continue,
            };
            if !node.is_header {
                self.innermost[block.index()] = outer;
                continue;
            }
            self.innermost[block.index()] = Some(LoopId::new(self.loops.len()));
            self.loops.push(Loop {
                header: block,
                parent: outer,
                depth: outer.map_or(0, |outer| self[outer].depth) + 1,
                is_reducible: node.first_source_of_body >= rank,
                positions: start..start + node.size,
            });
            next_free.push(start + 1);
        }
    }
}

/// A reachable block during the search. Blocks are named by their ranks here.
struct Node {
    is_header: bool,
    /// The header of the innermost loop that this block is in and does not head.
    enclosing: Option<u32>,
    /// The union-find link. A root is a block in no loop yet, or the header of a loop that is in none.
    leader: u32,
    /// The number of blocks merged into this one, itself included.
    size: u32,
    /// The earliest block with an edge to this one.
    first_source: u32,
    /// The earliest block with an edge to any other block of this header's loop.
    first_source_of_body: u32,
    /// The newest known edge into this block or its loop, which starts a linked list.
    incoming: Option<u32>,
}

struct Edge {
    source: u32,
    next: Option<u32>,
}

fn find_nesting(cfg: &Cfg) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(cfg.order.len());
    let mut forward_edges = Vec::new();
    for (rank, &block) in (0..).zip(&cfg.order) {
        let mut first_source = u32::MAX;
        for source in source_ranks(cfg, block) {
            first_source = first_source.min(source);
            if source < rank {
                forward_edges.push((source, rank));
            }
        }
        nodes.push(Node {
            is_header: false,
            enclosing: None,
            leader: rank,
            size: 1,
            first_source,
            first_source_of_body: u32::MAX,
            incoming: None,
        });
    }
    let targets = Adjacency::new(nodes.len(), &forward_edges);
    let mut edges = Vec::with_capacity(forward_edges.len());
    let mut pending = Vec::new();
    for rank in (0..nodes.len() as u32).rev() {
        for &target in targets.of(rank as usize) {
            let target = find_root(&mut nodes, target) as usize;
            let next = nodes[target].incoming.replace(edges.len() as u32);
            edges.push(Edge { source: rank, next });
        }
        pending.extend(source_ranks(cfg, cfg.order[rank as usize]).filter(|&source| source >= rank));
        nodes[rank as usize].is_header = !pending.is_empty();
        while let Some(block) = pending.pop() {
            let member = find_root(&mut nodes, block);
            if member == rank {
                continue;
            }
            merge(&mut nodes, member, rank);
            let mut incoming = nodes[member as usize].incoming.take();
            while let Some(index) = incoming {
                pending.push(edges[index as usize].source);
                incoming = edges[index as usize].next;
            }
        }
    }
    nodes
}

fn source_ranks(cfg: &Cfg, block: BlockId) -> impl Iterator<Item = u32> {
    cfg.predecessors(block).iter().filter(|&&from| cfg.is_reachable(from)).map(|&from| cfg.rank(from))
}

/// Halves the path as it goes.
fn find_root(nodes: &mut [Node], mut block: u32) -> u32 {
    while nodes[block as usize].leader != block {
        let leader = nodes[block as usize].leader;
        let further = nodes[leader as usize].leader;
        nodes[block as usize].leader = further;
        block = further;
    }
    block
}

/// Puts a block, with the loop that it heads if any, into the loop of `header`.
fn merge(nodes: &mut [Node], member: u32, header: u32) {
    let member = &mut nodes[member as usize];
    member.leader = header;
    member.enclosing = Some(header);
    let size = member.size;
    let first_source = member.first_source.min(member.first_source_of_body);
    let header = &mut nodes[header as usize];
    header.size += size;
    header.first_source_of_body = header.first_source_of_body.min(first_source);
}
