//! Cuts very long blocks, since LLVM selects a block's instructions in time that grows with the square of its length.
//! Very long chains of short blocks are cut too, since LLVM may turn their branches into selects and join them.
//!
//! LLVM would join blocks that a plain branch connects, so each piece ends in an empty `asm goto`. It costs no code.

use crate::shape::MAX_PLAIN_LOOP_BLOCKS;
use ingot_bitcode::analysis::LoopTree;
use ingot_bitcode::ir::{
    BlockId, Body, Call, Cfg, ConstId, ConstKind, Context, Dominators, InlineAsm, InstId, Op, TypeId, Value, detach,
};

/// Unrolled ciphers and the like stay below this, and keep the whole of their blocks.
const LONG: usize = 10_000;
const PIECE: usize = 2_000;

/// Says whether it cut anything.
pub fn cut_long_paths(context: &Context, body: &mut Body) -> bool {
    if body.inst_capacity() < LONG {
        return false;
    }
    let cuts = choose_cuts(body);
    if cuts.iter().all(Vec::is_empty) {
        return false;
    }
    let signature = context.function_type(TypeId::VOID, &[]);
    let empty = empty_assembly(context, signature, "");
    let mut layout = Vec::new();
    for block in body.block_ids().rev().collect::<Vec<_>>() {
        for &position in cuts[block.index()].iter().rev() {
            let rest = detach(body, block, position);
            layout.push(rest);
            body.push(block, Op::CallBr(Call::plain(signature)), TypeId::VOID, &[empty.into(), rest.into()], None);
        }
        layout.push(block);
    }
    layout.reverse();
    body.reorder(&layout);
    true
}

/// Adds an `asm` statement without text to the end of a block. LLVM can neither see through it nor remove it.
pub fn call_empty_assembly(
    context: &Context,
    body: &mut Body,
    block: BlockId,
    result: TypeId,
    constraints: &str,
    arguments: &[Value],
) -> InstId {
    let parameters: Vec<TypeId> = arguments.iter().map(|&argument| body.type_of(context, argument)).collect();
    let signature = context.function_type(result, &parameters);
    let operands = [&[empty_assembly(context, signature, constraints).into()], arguments].concat();
    body.push(block, Op::Call(Call::plain(signature)), result, &operands, None)
}

fn empty_assembly(context: &Context, signature: TypeId, constraints: &str) -> ConstId {
    const HAS_SIDE_EFFECTS: u8 = 1;
    let constraints = constraints.as_bytes().into();
    let empty = InlineAsm { signature, flags: HAS_SIDE_EFFECTS, text: Box::default(), constraints };
    context.intern_constant(TypeId::PTR, ConstKind::InlineAsm(empty.into()))
}

/// The positions at which to cut each block. A chain is a path down the dominator tree.
fn choose_cuts(body: &Body) -> Vec<Vec<usize>> {
    let cfg = Cfg::new(body);
    let dominators = Dominators::new(&cfg);
    let mut code = vec![Vec::new(); body.blocks.len()];
    // The length of the longest chain that starts with each block.
    let mut heights = vec![0; body.blocks.len()];
    for &block in cfg.order.iter().rev() {
        code[block.index()] = movable_code(body, block);
        let below = dominators.children(block).iter().map(|child| heights[child.index()]).max();
        heights[block.index()] = code[block.index()].len() + below.unwrap_or(0);
    }
    let mut cuts = vec![Vec::new(); body.blocks.len()];
    if heights[BlockId::ENTRY.index()] < LONG {
        return cuts;
    }
    // A cut would keep these from being vectorized or unrolled.
    let mut in_small_loop = vec![false; body.blocks.len()];
    for block in outer_loops(&LoopTree::new(&cfg)).filter(|blocks| blocks.len() <= MAX_PLAIN_LOOP_BLOCKS).flatten() {
        in_small_loop[block.index()] = true;
    }
    // The length of the chain from the last cut to the end of each block.
    let mut uncut = vec![0; body.blocks.len()];
    for &block in &cfg.order {
        let at = block.index();
        let mut before = dominators.parent(block).map_or(0, |parent| uncut[parent.index()]);
        if code[at].len() >= LONG {
            // The last piece is a whole one too, which keeps a tail call with its return.
            cuts[at] = code[at].chunks_exact(PIECE).skip(1).map(|piece| piece[0]).collect();
        } else if before >= PIECE && heights[at] >= PIECE && !in_small_loop[at] {
            cuts[at].extend(code[at].first());
            before = 0;
        }
        uncut[at] = before + code[at].len();
    }
    cuts
}

/// The positions of a block's instructions, less debug records and those that belong at its start.
fn movable_code(body: &Body, block: BlockId) -> Vec<usize> {
    let ops = || body[block].insts.iter().map(|&id| body[id].op).enumerate();
    let start = ops()
        .rfind(|(_, op)| op.is_phi() || op.is_pad() || matches!(op, Op::Alloca { .. }))
        .map_or(0, |(at, _)| at + 1);
    ops().skip(start).filter(|(_, op)| !op.is_debug()).map(|(at, _)| at).collect()
}

/// The blocks of each loop that is not too deep to count.
fn outer_loops(loops: &LoopTree) -> impl Iterator<Item = &[BlockId]> {
    /// Deeper loops count as part of the one around them, which keeps the analysis linear.
    const MAX_LOOP_DEPTH: u32 = 8;
    loops.ids().filter(|&id| loops[id].depth <= MAX_LOOP_DEPTH).map(|id| loops.blocks(id))
}
