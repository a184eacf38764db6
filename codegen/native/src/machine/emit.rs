//! Walks the allocated instructions and has a target encode them. An edge with moves gets a block of its own.

use super::{Code, End, FramePlan, Kind, Location, Reg, Selection};
use crate::lir::{BlockId, Exit, Flow, Function};
use crate::regalloc::{Allocation, Step};
use smallvec::SmallVec;

/// A loop that goes round less often for each call is not worth padding.
const ALIGNED_FREQUENCY: f32 = 4.0;
/// The moves of an edge that is taken less often stay out of the other edge's way.
const INLINE_SHARE: f32 = 0.4;

/// One instruction to encode.
pub struct Site<'a> {
    pub block: BlockId,
    pub operands: &'a [Location],
    /// Where each edge of the block goes.
    pub targets: &'a [BlockId],
    /// It is the call that the block's exit stands for.
    pub ends_block: bool,
}

impl Site<'_> {
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor(self.operands.iter())
    }
}

/// Hands out an instruction's operands in order.
pub struct Cursor<'a>(std::slice::Iter<'a, Location>);

impl Cursor<'_> {
    pub fn place(&mut self) -> Location {
        *self.0.next().expect("an operation has the operands that it lists")
    }

    pub fn reg(&mut self) -> Reg {
        match self.place() {
            Location::Reg(reg) => reg,
            other => unreachable!("{other:?} is where a register is needed"),
        }
    }
}

/// A place that a jump or a call through a register may reach.
#[derive(Clone, Copy)]
pub enum Landing {
    Entry {
        has_unknown_callers: bool,
    },
    /// Also a landing pad, or where a call returns twice.
    Label,
    Case,
}

/// A target's encoder for one function.
pub trait Emit {
    type Op: Copy;

    fn code(&mut self) -> &mut Code;

    /// `after` is the block whose branch is the only way here, if there is one.
    fn start_block(&mut self, has_frame: bool, after: Option<BlockId>);

    /// Marks it, if the code must.
    fn landing(&mut self, landing: Landing);

    fn prologue(&mut self);

    /// `spare` is an integer register that holds nothing, if one is known.
    fn copy(&mut self, to: Location, from: Location, kind: Kind, spare: Option<Reg>);

    /// Of two integer registers.
    fn swap(&mut self, a: Reg, b: Reg);

    /// Returns the condition, if the instruction is a branch.
    fn instruction(&mut self, op: Self::Op, site: &Site<'_>) -> Option<u32>;
}

struct Walk<'a, E: Emit> {
    encoder: &'a mut E,
    function: &'a Function,
    selection: &'a Selection,
    ops: &'a [Option<E::Op>],
    allocation: &'a Allocation,
}

/// The block of an edge's moves.
struct Detour {
    block: BlockId,
    from: BlockId,
    to: BlockId,
    is_likely: bool,
}

pub fn emit<E: Emit>(
    encoder: &mut E,
    function: &Function,
    flow: &Flow,
    (selection, ops): (&Selection, &[Option<E::Op>]),
    allocation: &Allocation,
    plan: FramePlan,
) {
    let mut walk = Walk { encoder, function, selection, ops, allocation };
    let mut detours = Vec::new();
    for &id in &selection.order {
        let block = &function[id];
        let has_frame = flow.dominators.dominates(plan.start, id);
        let mut targets: SmallVec<[BlockId; 2]> = block.edges.iter().map(|edge| edge.target).collect();
        for (index, target) in targets.iter_mut().enumerate().filter(|_| block.exit != Exit::Jump) {
            let landing = match (&block.exit, index) {
                (Exit::Indirect(_), _) | (Exit::Invoke, 1) => Some(Landing::Label),
                (Exit::Table(_), _) => Some(Landing::Case),
                _ => None,
            };
            if let Some(detour) = walk.detour(id, index, has_frame, landing) {
                let frequency = flow.edge_frequency(id, index);
                walk.encoder.code().blocks[detour.index()].frequency = frequency;
                let is_likely = frequency >= flow.frequency(id) * INLINE_SHARE;
                detours.push(Detour { block: detour, from: id, to: *target, is_likely });
                *target = detour;
            }
        }
        let after = match *flow.cfg.predecessors(id) {
            [from] if function[from].exit == Exit::Branch => Some(from),
            _ => None,
        };
        let has_moves = |from: BlockId| (0..2).any(|index| !allocation.edge_steps(from, index).is_empty());
        let code = walk.encoder.code();
        code.current = id;
        code.next.location = None;
        code.next.point = Some(4 * selection.blocks[id.index()].start);
        code.blocks[id.index()].frequency = flow.frequency(id);
        code.blocks[id.index()].is_aligned = !function.is_small && is_worth_aligning(selection, flow, id);
        walk.encoder.start_block(has_frame && id != plan.start, after.filter(|&from| !has_moves(from)));
        if id == BlockId::ENTRY {
            walk.encoder.landing(Landing::Entry { has_unknown_callers: plan.has_unknown_callers });
        }
        if id == plan.start {
            walk.encoder.prologue();
        }
        walk.block(id, &targets);
    }
    arrange(encoder.code(), &selection.order, detours);
}

/// A short innermost loop without calls should not straddle the CPU's fetch windows.
fn is_worth_aligning(selection: &Selection, flow: &Flow, block: BlockId) -> bool {
    const MAX_BLOCKS: usize = 8;
    let Some(id) = flow.loops.loop_of(block).filter(|&id| flow.loops[id].header == block) else { return false };
    let blocks = flow.loops.blocks(id);
    let is_plain = |block: &BlockId| {
        let mut insts = selection.blocks[block.index()].clone();
        flow.loops.loop_of(*block) == Some(id) && insts.all(|inst| !selection.insts[inst as usize].is_call)
    };
    flow.frequency(block) >= ALIGNED_FREQUENCY && blocks.len() <= MAX_BLOCKS && blocks.iter().all(is_plain)
}

impl<E: Emit> Walk<'_, E> {
    /// `None` if the edge needs no code.
    fn detour(&mut self, from: BlockId, index: usize, has_frame: bool, landing: Option<Landing>) -> Option<BlockId> {
        let steps = self.allocation.edge_steps(from, index);
        if steps.is_empty() && landing.is_none() {
            return None;
        }
        let code = self.encoder.code();
        let block = code.add_block();
        code.current = block;
        code.next.location = self.function[from].location;
        code.next.point = None;
        self.encoder.start_block(has_frame, None);
        if let Some(landing) = landing {
            self.encoder.landing(landing);
        }
        self.steps(from, steps, &[]);
        let code = self.encoder.code();
        code.end_block(End::Jump(self.function[from].edges[index].target));
        if code.blocks[block.index()].atoms.is_empty() {
            code.blocks.pop();
            return None;
        }
        Some(block)
    }

    fn block(&mut self, id: BlockId, targets: &[BlockId]) {
        let condition = self.steps(id, self.allocation.block_steps(id), targets);
        let exit = &self.function[id].exit;
        if *exit == Exit::Jump && !self.allocation.edge_steps(id, 0).is_empty() {
            self.encoder.code().next.point = None;
            self.steps(id, self.allocation.edge_steps(id, 0), targets);
        }
        let code = self.encoder.code();
        code.end_block(match (exit, condition) {
            (Exit::Jump | Exit::Invoke, _) => End::Jump(targets[0]),
            (Exit::Branch, Some(condition)) => End::Branch(condition, targets[0], targets[1]),
            _ => End::Stop,
        });
        if let Exit::Indirect(labels) = exit {
            code.labels.extend(labels.iter().copied().zip(targets.iter().copied()));
        }
        if matches!(exit, Exit::Indirect(_) | Exit::Table(_)) {
            code.blocks[id.index()].indirect = targets.to_vec();
        }
    }

    fn steps(&mut self, block: BlockId, steps: &[Step], targets: &[BlockId]) -> Option<u32> {
        let last = self.selection.blocks[block.index()].end - 1;
        let mut condition = None;
        for &step in steps {
            match step {
                Step::Before(inst) => {
                    let next = &mut self.encoder.code().next;
                    next.location = self.selection.insts[inst as usize].location;
                    next.point = Some(4 * inst);
                }
                Step::Move { to, from, kind, spare } => self.encoder.copy(to, from, kind, spare),
                Step::Swap(a, b) => {
                    self.encoder.swap(a, b);
                }
                Step::Inst(inst) => {
                    // A debugger looks at a caller's variables while its call runs.
                    let is_call = self.selection.insts[inst as usize].is_call;
                    self.encoder.code().next.point = Some(4 * inst + if is_call { 2 } else { 1 });
                    if let Some(op) = self.ops[inst as usize] {
                        let operands = &self.allocation.locations[self.selection.operands_of(inst)];
                        let site = Site { block, operands, targets, ends_block: inst + 1 == last };
                        condition = self.encoder.instruction(op, &site);
                    }
                    self.encoder.code().next.point = Some(4 * inst + 2);
                }
            }
        }
        condition
    }
}

/// Puts each detour where it costs the fewest jumps.
fn arrange(code: &mut Code, order: &[BlockId], detours: Vec<Detour>) {
    let mut positions = vec![0; code.blocks.len()];
    let mut finals = vec![BlockId::ENTRY; code.blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        positions[block.index()] = position;
        finals[block.index()] = block;
    }
    for detour in &detours {
        finals[detour.block.index()] = detour.to;
    }
    let falls_through = |position: usize| {
        let mut targets = code.blocks[order[position].index()].end.targets();
        targets.any(|target| Some(&finals[target.index()]) == order.get(position + 1))
    };
    // For each position, the first from there on whose block does not fall through.
    let mut barriers = vec![0; order.len()];
    for position in (0..order.len()).rev() {
        barriers[position] = if falls_through(position) { barriers[position + 1] } else { position };
    }
    // A block follows the one at its position, and the last of those falls into the next.
    let mut keyed: Vec<(usize, u8, BlockId)> = order.iter().enumerate().map(|(at, &block)| (at, 0, block)).collect();
    for Detour { block, from, to, is_likely } in detours {
        let source = positions[from.index()];
        let target = positions[to.index()];
        let is_direct = code.blocks[from.index()].end.targets().any(|it| it == block);
        keyed.push(match () {
            _ if is_direct && target == source + 1 => (source, 4, block),
            _ if is_direct && !falls_through(source) => (source, 1, block),
            _ if target > 0 && !falls_through(target - 1) => (target - 1, 3, block),
            _ if is_direct && is_likely => (source, 1, block),
            _ if is_direct => (barriers[source], 2, block),
            _ => (barriers[source.max(target)], 2, block),
        });
    }
    keyed.sort_unstable();
    code.order = keyed.into_iter().map(|(.., block)| block).collect();
}
