//! Cuts very long blocks, since LLVM selects a block's instructions in time that grows with the square of its length.
//!
//! LLVM would join blocks that a plain branch connects, so each piece ends in an empty `asm goto`. It costs no code.

use crate::local::detach;
use crate::program::Program;
use ingot_bitcode::ir::{BlockId, Body, Call, ConstKind, Global, GlobalId, InlineAsm, Op, TypeId};

/// Unrolled ciphers and the like stay below this, and keep the whole of their blocks.
const LONG: usize = 10_000;
const PIECE: usize = 2_000;
const HAS_SIDE_EFFECTS: u8 = 1;
/// How the triples begin whose back ends know `asm goto`.
const TARGETS: [&str; 5] = ["x86_64", "aarch64", "arm64", "riscv", "powerpc"];

pub fn cut_long_blocks(program: &Program<'_>, id: GlobalId, function: &mut Global) {
    let (context, triple) = (program.context, &program.source(id).header.triple);
    let is_long = program.digest(id).is_some_and(|digest| digest.length as usize >= LONG);
    let is_possible =
        || TARGETS.iter().any(|target| triple.starts_with(target)) && program.transparent_body(id).is_some();
    let Some(body) = (is_long && is_possible()).then(|| function.body_mut()).flatten() else { return };
    let signature = context.function_type(TypeId::VOID, &[]);
    let empty = InlineAsm { signature, flags: HAS_SIDE_EFFECTS, text: Box::default(), constraints: Box::default() };
    let empty = context.intern_constant(TypeId::PTR, ConstKind::InlineAsm(empty.into()));
    let mut layout = Vec::new();
    for block in body.block_ids().rev().collect::<Vec<_>>() {
        for position in cuts(body, block).into_iter().rev() {
            let rest = *layout.push_mut(detach(body, block, position));
            body.push(block, Op::CallBr(Call::plain(signature)), TypeId::VOID, &[empty.into(), rest.into()], None);
        }
        layout.push(block);
    }
    layout.reverse();
    body.reorder(&layout);
}

/// Debug records do not count, so that `-g` changes no code.
fn cuts(body: &Body, block: BlockId) -> Vec<usize> {
    let ops = || body[block].insts.iter().map(|&id| body[id].op).enumerate();
    // These belong at the start of their block.
    let start = ops()
        .rfind(|(_, op)| op.is_phi() || op.is_pad() || matches!(op, Op::Alloca { .. }))
        .map_or(0, |(at, _)| at + 1);
    let code: Vec<usize> = ops().skip(start).filter(|(_, op)| !op.is_debug()).map(|(at, _)| at).collect();
    // The last piece is a whole one too, which keeps a tail call with its return.
    let pieces = code.chunks_exact(PIECE).filter(|_| code.len() >= LONG);
    pieces.skip(1).map(|piece| piece[0]).collect()
}
