//! Reductions of control flow. None adds an edge, so every definition still dominates its uses.

use super::case::{Case, Picker};
use super::instructions::{bodies, delete};
use ingot_bitcode::ir::{BlockId, Body, Cfg, Context, Op, TypeId, Value};
use rustc_hash::FxHashSet;

/// The entry block can go too if the next one can take its place.
pub fn drop_blocks(context: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    for body in bodies(case).filter(|body| body.blocks.len() > 1) {
        let mut is_dropped: Vec<bool> =
            body.blocks.iter().map(|block| block.label.is_none() && picker.drops()).collect();
        is_dropped[0] &= is_dropped.contains(&false);
        for block in body.block_ids().filter(|block| !is_dropped[block.index()]).collect::<Vec<_>>() {
            if body.successors(block).any(|target| is_dropped[target.index()]) {
                let is_left = |target: &BlockId| !is_dropped[target.index()] && !starts_with_pad(body, *target);
                let target = body.successors(block).find(is_left);
                end_with_jump(body, block, target);
            }
        }
        let dropped = body.block_ids().filter(|block| is_dropped[block.index()]);
        let contents: FxHashSet<_> = dropped.flat_map(|block| body[block].insts.clone()).collect();
        delete(context, body, |_, id| contents.contains(&id));
        repair_phis(context, body);
    }
}

/// Makes branches take their first or their last way only.
pub fn decide_branches(context: &Context, case: &mut Case, picker: &mut Picker<'_>, takes_first: bool) {
    for body in bodies(case) {
        for block in body.block_ids().collect::<Vec<_>>() {
            if body.successors(block).count() > 1 && picker.drops() {
                let mut targets = body.successors(block).filter(|&target| !starts_with_pad(body, target));
                let target = if takes_first { targets.next() } else { targets.next_back() };
                drop(targets);
                end_with_jump(body, block, target);
            }
        }
        repair_phis(context, body);
    }
}

/// Joins blocks to their only predecessors.
pub fn join_blocks(_: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    for body in bodies(case) {
        let cfg = Cfg::new(body);
        let mut merged_into: Vec<BlockId> = body.block_ids().collect();
        let joints = cfg.order.iter().filter_map(|&block| match *cfg.predecessors(block) {
            [from] if body[body.terminator(from)].op == Op::Br && body.successors(from).count() == 1 => {
                Some((from, block))
            }
            _ => None,
        });
        let joints = joints.filter(|&(_, block)| body.phis(block).is_empty() && body[block].label.is_none());
        for (from, block) in joints.filter(|_| picker.drops()).collect::<Vec<_>>() {
            let head = merged_into[from.index()];
            let moved = std::mem::take(&mut body[block].insts);
            body[head].insts.pop();
            body[head].insts.extend(moved);
            merged_into[block.index()] = head;
        }
        for operand in body.all_operands_mut() {
            if let Value::Block(block) = operand {
                *block = merged_into[block.index()];
            }
        }
        body.compact();
    }
}

fn starts_with_pad(body: &Body, block: BlockId) -> bool {
    body[block].insts.iter().any(|&id| body[id].op.is_pad())
}

/// Replaces a block's terminator by a jump or by `unreachable`. The call of an `invoke` stays.
fn end_with_jump(body: &mut Body, block: BlockId, target: Option<BlockId>) {
    let old = body.terminator(block);
    if let Some(call) = body[old].op.call() {
        let operands: Vec<Value> = body.operands(old).iter().copied().filter(|it| it.as_block().is_none()).collect();
        body.rewrite(old, Op::Call(call), &operands);
    } else {
        body[block].insts.pop();
    }
    match target {
        Some(target) => body.push(block, Op::Br, TypeId::VOID, &[target.into()], None),
        None => body.push(block, Op::Unreachable, TypeId::VOID, &[], None),
    };
}

/// Leaves each phi one entry for each edge that there still is, and renumbers the blocks.
fn repair_phis(context: &Context, body: &mut Body) {
    let cfg = Cfg::new(body);
    for block in body.block_ids().collect::<Vec<_>>() {
        for phi in body.phis(block).to_vec() {
            let entry =
                |&from: &BlockId| body.incoming(phi).find(|&(_, known)| known == from).map(|(it, _)| [it, from.into()]);
            if body.incoming(phi).count() != cfg.predecessors(block).len() {
                let operands: Vec<Value> = cfg.predecessors(block).iter().filter_map(entry).flatten().collect();
                body.set_operands(phi, &operands);
            }
        }
    }
    delete(context, body, |body, id| body[id].op.is_phi() && body.operands(id).is_empty());
    body.compact();
}
