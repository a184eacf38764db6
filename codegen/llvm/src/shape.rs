//! What a function offers LLVM's vectorizers and unroller. They are slow to find that there is nothing.

use crate::intrinsics::Intrinsics;
use ingot_bitcode::analysis::{LoopId, LoopTree};
use ingot_bitcode::ir::{BlockId, Body, Cfg, Context, InstId, Op};
use ingot_codegen::has_loop_pragma;

/// A block with fewer operations of one kind has nothing worth packing into vectors.
const MIN_FLOAT_OPERATIONS: usize = 2;
const MIN_INTEGER_OPERATIONS: usize = 4;
/// A loop with more blocks is too branchy to vectorize, and too large to unroll.
pub const MAX_PLAIN_LOOP_BLOCKS: usize = 24;
/// Interpreters have a few hundred cases.
const HUGE_SWITCH_CASES: usize = 1_000;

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
        let has_pragma = terminators().any(|id| has_loop_pragma(context, body, id));
        Self {
            has_loop: !loops.is_empty(),
            has_plain_loop: has_pragma || loops.ids().any(is_plain),
            has_parallel_work: body.block_ids().any(|block| repeats_work(context, body, block)),
            has_parallel_stores: body.block_ids().any(|block| repeats_stores(body, block)),
            has_huge_switch: terminators().any(|id| is_huge_switch(body, id)),
        }
    }
}

fn is_huge_switch(body: &Body, terminator: InstId) -> bool {
    body[terminator].op == Op::Switch && body.operands(terminator).len() / 2 > HUGE_SWITCH_CASES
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
