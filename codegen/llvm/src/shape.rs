//! What a function offers LLVM's vectorizers and unroller. They are slow to find that there is nothing.

use crate::intrinsics::Intrinsics;
use ingot_bitcode::analysis::{LoopId, LoopTree};
use ingot_bitcode::ir::{BlockId, Body, Cfg, Context, InstId, Name, Op};

/// A block with fewer operations of one kind has nothing worth packing into vectors.
const MIN_FLOAT_OPERATIONS: usize = 2;
const MIN_INTEGER_OPERATIONS: usize = 4;
/// A loop with more blocks is too branchy to vectorize, and too large to unroll.
pub const MAX_PLAIN_LOOP_BLOCKS: usize = 24;
/// Interpreters have a few hundred cases.
const HUGE_SWITCH_CASES: usize = 1_000;
/// Deeper loops count as part of the one around them, which keeps the analysis linear.
const MAX_LOOP_DEPTH: u32 = 8;

pub struct Shape {
    pub has_loop: bool,
    /// It has a small loop that makes no call but of mathematics, or one that a pragma speaks of.
    pub has_plain_loop: bool,
    /// Some block does the same arithmetic several times.
    pub has_parallel_work: bool,
    /// Some block stores several times.
    pub has_parallel_stores: bool,
    pub has_huge_switch: bool,
}

impl Shape {
    pub fn of(context: &Context, intrinsics: &Intrinsics<'_>, body: &Body) -> Self {
        let cfg = Cfg::new(body);
        let loops = LoopTree::new(&cfg);
        let is_opaque_call = |&id: &InstId| body[id].op.call().is_some() && !intrinsics.is_arithmetic(body, id);
        let is_plain = |id: LoopId| {
            let blocks = loops.blocks(id);
            blocks.len() <= MAX_PLAIN_LOOP_BLOCKS && !blocks.iter().flat_map(|&it| &body[it].insts).any(is_opaque_call)
        };
        let terminators = || cfg.order.iter().map(|&block| body.terminator(block));
        let has_pragma = terminators().any(|id| has_pragma(context, body, id));
        Self {
            has_loop: !loops.is_empty(),
            has_plain_loop: has_pragma || loops.ids().any(is_plain),
            has_parallel_work: body.block_ids().any(|block| repeats_work(context, body, block)),
            has_parallel_stores: body.block_ids().any(|block| repeats_stores(body, block)),
            has_huge_switch: terminators().any(|id| is_huge_switch(body, id)),
        }
    }
}

/// The blocks of each loop that is not too deep to count.
pub fn outer_loops(loops: &LoopTree) -> impl Iterator<Item = &[BlockId]> {
    loops.ids().filter(|&id| loops[id].depth <= MAX_LOOP_DEPTH).map(|id| loops.blocks(id))
}

fn is_huge_switch(body: &Body, terminator: InstId) -> bool {
    body[terminator].op == Op::Switch && body.operands(terminator).len() / 2 > HUGE_SWITCH_CASES
}

fn has_pragma(context: &Context, body: &Body, terminator: InstId) -> bool {
    let Some(hints) = body.attachment(terminator, Name::LOOP) else { return false };
    let hints = context.tuple_operands(hints);
    let mut names = hints.filter_map(|hint| context.metadata_text(context.tuple_operands(hint).next()?));
    names.any(|name| [&b".enable"[..], b".count", b".full", b".width"].iter().any(|ending| name.ends_with(ending)))
}

fn repeats_stores(body: &Body, block: BlockId) -> bool {
    body[block].insts.iter().filter(|&&id| matches!(body[id].op, Op::Store(_))).count() > 1
}

fn repeats_work(context: &Context, body: &Body, block: BlockId) -> bool {
    let mut float = 0;
    let mut integer = [0; 16];
    for &id in &body[block].insts {
        let is_float = || context.ty(body[id].ty).float_bits().is_some();
        match body[id].op {
            Op::Binary(op, _) if !op.is_float() => integer[op as usize] += 1,
            Op::Binary(..) | Op::FNeg(_) | Op::Cast(..) | Op::Call(_) if is_float() => float += 1,
            Op::InsertElement | Op::Shuffle => float += 1,
            _ => {}
        }
    }
    float >= MIN_FLOAT_OPERATIONS || integer.into_iter().any(|count| count >= MIN_INTEGER_OPERATIONS)
}
