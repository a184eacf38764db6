//! Narrows a block in which thousands of branches meet, such as the end of a huge `switch`.
//!
//! For each such branch, LLVM's CFG simplifier, register coalescer and block placement visit all the others. So the
//! branches meet in groups first. Empty `asm` statements keep a group's block, and give its phis registers of their
//! own. That costs a jump, and a move for each phi.

use super::blocks::call_empty_assembly;
use super::copies::fits_register;
use ingot_bitcode::ir::{BlockId, Body, Cfg, Context, DataLayout, InstId, Op, TypeId, Value};
use rustc_hash::FxHashMap;
use std::mem::discriminant;

/// Interpreters have a few hundred cases.
const MAX_BRANCHES: usize = 2_000;
/// LLVM's SLP vectorizer is slow on phis with up to 128 entries, and skips wider ones.
const GROUP: usize = 256;
/// The share of a range that the cases must fill for LLVM to make a table of their values.
const MIN_DENSITY_PERCENT: u128 = 40;

/// Says whether it narrowed anything.
pub fn narrow_joins(context: &Context, layout: &DataLayout, body: &mut Body) -> bool {
    if body.blocks.len() <= MAX_BRANCHES {
        return false;
    }
    let cfg = Cfg::new(body);
    let blocks: Vec<BlockId> = body.block_ids().collect();
    let mut blocks_after = FxHashMap::default();
    for &join in &cfg.order {
        let is_jump = |&from: &BlockId| body[body.terminator(from)].op == Op::Br && body.successors(from).count() == 1;
        let sources: Vec<BlockId> = cfg.predecessors(join).iter().copied().filter(is_jump).collect();
        if sources.len() > MAX_BRANCHES
            && !body.phis(join).is_empty()
            && !may_become_table(context, body, &cfg, join, &sources)
        {
            blocks_after.extend(narrow(context, layout, body, join, &sources));
        }
    }
    if blocks_after.is_empty() {
        return false;
    }
    let mut order = Vec::new();
    for block in blocks {
        order.push(block);
        order.extend(blocks_after.get(&block));
    }
    body.reorder(&order);
    true
}

/// Whether these are mostly cases of a dense switch that differ only in constants. A table is better in every way,
/// and LLVM makes one only if they all go to one block.
fn may_become_table(context: &Context, body: &Body, cfg: &Cfg, join: BlockId, sources: &[BlockId]) -> bool {
    let sample = sources[sources.len() / 2];
    let Some(&head) = cfg.predecessors(sample).first() else { return false };
    let ops = |block: BlockId| body[block].insts.iter().map(|&id| body[id].op).filter(|op| !op.is_debug());
    let is_alike =
        |&&block: &&BlockId| ops(block).map(|op| discriminant(&op)).eq(ops(sample).map(|op| discriminant(&op)));
    // LLVM moves mere arithmetic into the join only if no other edge leads there.
    let is_movable = ops(sample).count() == 1
        || ops(sample).any(|op| matches!(op, Op::Load(_) | Op::Store(_) | Op::Call(_)))
        || cfg.predecessors(join).len() == sources.len();
    is_movable
        && is_dense_switch(context, body, body.terminator(head))
        && sources.iter().filter(is_alike).count() > sources.len() / 2
}

fn is_dense_switch(context: &Context, body: &Body, terminator: InstId) -> bool {
    let (Op::Switch, [_, _, cases @ ..]) = (body[terminator].op, body.operands(terminator)) else { return false };
    let mut values: Vec<u128> = cases.iter().filter_map(|case| Some(context.as_int(case.as_constant()?)?.0)).collect();
    values.sort_unstable();
    let gaps: Vec<u128> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    // The widest gap may be the one between the positive and the negative values. LLVM shifts common zeros out.
    let span = gaps.iter().sum::<u128>() - gaps.iter().max().unwrap_or(&0);
    let shift = gaps.iter().map(|gap| gap.trailing_zeros()).min().unwrap_or(0);
    span.checked_shr(shift).unwrap_or(0) <= values.len() as u128 * 100 / MIN_DENSITY_PERCENT
}

/// Returns the last source of each group, and the group's block.
fn narrow(
    context: &Context,
    layout: &DataLayout,
    body: &mut Body,
    join: BlockId,
    sources: &[BlockId],
) -> Vec<(BlockId, BlockId)> {
    let groups: Vec<(&[BlockId], BlockId)> = sources.chunks(GROUP).map(|group| (group, body.add_block())).collect();
    let numbers: FxHashMap<BlockId, usize> = sources.iter().copied().zip(0..).collect();
    // For each group, the phis of the join that get a value from a phi of the group, and the position of that value.
    let mut results = vec![Vec::new(); groups.len()];
    for phi in body.phis(join).to_vec() {
        let mut kept = Vec::new();
        let mut moved = vec![Vec::new(); groups.len()];
        for (value, from) in body.incoming(phi) {
            let entries = match numbers.get(&from) {
                Some(number) => &mut moved[number / GROUP],
                None => &mut kept,
            };
            entries.extend([value, from.into()]);
        }
        for (number, entries) in moved.iter().enumerate() {
            let block = groups[number].1;
            let mut value = entries[0];
            if entries.chunks_exact(2).any(|entry| entry[0] != value) {
                value = body.push(block, body[phi].op, body[phi].ty, entries, None).into();
                results[number].push((phi, kept.len()));
            }
            kept.extend([value, block.into()]);
        }
        body.set_operands(phi, &kept);
    }
    for (&(group, block), results) in groups.iter().zip(results) {
        for (phi, position) in results {
            let value = body.operands(phi)[position];
            body.operands_mut(phi)[position] = move_to_new_register(context, layout, body, block, value);
        }
        call_empty_assembly(context, body, block, TypeId::VOID, "", &[]);
        body.push(block, Op::Br, TypeId::VOID, &[join.into()], None);
        for &source in group {
            body.operands_mut(body.terminator(source))[0] = block.into();
        }
    }
    groups.into_iter().map(|(group, block)| (group[group.len() - 1], block)).collect()
}

fn move_to_new_register(
    context: &Context,
    layout: &DataLayout,
    body: &mut Body,
    block: BlockId,
    value: Value,
) -> Value {
    let ty = body.type_of(context, value);
    if ty != TypeId::PTR && !fits_register(context, layout, ty) {
        return value;
    }
    let copy = call_empty_assembly(context, body, block, ty, "=r,0", &[value]);
    // As the original is still needed, the two cannot share a register.
    call_empty_assembly(context, body, block, TypeId::VOID, "r", &[value]);
    copy.into()
}
