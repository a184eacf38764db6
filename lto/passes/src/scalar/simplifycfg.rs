//! Control flow: decided branches, unreachable blocks, and blocks that always follow each other.
//!
//! A step that removes an edge leaves the phis alone; [`prune`] then brings them all in line, so that a phi again has
//! one entry for each edge into its block. A block whose address is taken is never merged or deleted, as a constant
//! names it. If nothing reaches it, it is emptied down to an `unreachable`.

use crate::analysis::may_unwind;
use crate::engine::View;
use ingot_bitcode::ir::{
    Attr, BlockId, Body, Cfg, ConstKind, InstId, Name, Op, Replacements, Tail, TypeId, Value, split_block,
};
use smallvec::SmallVec;

/// Deletes unreachable blocks and the phi entries of edges that are gone. Says whether a block went.
pub fn prune(view: &View<'_>, body: &mut Body) -> (Cfg, bool) {
    let mut cfg = Cfg::new(body);
    let is_stub =
        |body: &Body, block: BlockId| body[block].label.is_some() && body[body[block].insts[0]].op == Op::Unreachable;
    let dead: Vec<BlockId> =
        body.block_ids().filter(|&block| !cfg.is_reachable(block) && !is_stub(body, block)).collect();
    if !dead.is_empty() {
        let mut gone = Replacements::new(body);
        for &block in &dead {
            // Only debug records can still name these values.
            for id in std::mem::take(&mut body[block].insts) {
                gone.set(id, view.context.poison(body[id].ty).into());
            }
            if body[block].label.is_some() {
                body.push(block, Op::Unreachable, TypeId::VOID, &[], None);
            }
        }
        gone.apply(body);
        cfg = Cfg::new(body);
    }
    remove_stale_phi_entries(body, &cfg);
    (cfg, !dead.is_empty())
}

fn remove_stale_phi_entries(body: &mut Body, cfg: &Cfg) {
    // A `switch` may have several edges to one block, so they are counted.
    let mut edges = vec![0u32; body.blocks.len()];
    for &block in &cfg.order {
        for position in 0..body.phis(block).len() {
            let phi = body[block].insts[position];
            for from in cfg.predecessors(block) {
                edges[from.index()] += 1;
            }
            let mut kept = SmallVec::<[Value; 16]>::new();
            for (value, from) in body.incoming(phi) {
                if edges[from.index()] > 0 {
                    edges[from.index()] -= 1;
                    kept.push(value);
                    kept.push(from.into());
                }
            }
            body.set_operands(phi, &kept);
        }
    }
}

pub fn fold_branches(view: &View<'_>, body: &mut Body) -> bool {
    let mut changed = false;
    for block in body.block_ids().collect::<Vec<_>>() {
        changed |= stop_at_noreturn(view, body, block);
        let terminator = body.terminator(block);
        if let Some(target) = only_target(view, body, terminator) {
            let had_other_targets = body.successors(block).any(|to| target != to.into());
            let loop_hints = if had_other_targets { None } else { body.attachment(terminator, Name::LOOP) };
            body.rewrite(terminator, Op::Br, &[target]);
            body.set_attachment(terminator, Name::LOOP, loop_hints);
            changed = true;
        } else if let Op::Invoke(call) = body[terminator].op
            && !may_unwind(view, body, terminator)
        {
            let operands = body.operands(terminator).to_vec();
            let (arguments, targets) = operands.split_at(operands.len() - 2);
            body[terminator].op = Op::Call(call);
            body.set_operands(terminator, arguments);
            body.set_attachment(terminator, Name::PROF, None);
            body.push(block, Op::Br, TypeId::VOID, &targets[..1], body[terminator].location);
            changed = true;
        }
    }
    changed
}

fn only_target(view: &View<'_>, body: &Body, terminator: InstId) -> Option<Value> {
    let known = |value: Value| match view.context.constant(value.as_constant()?).kind {
        ConstKind::Int(words) => Some(words),
        // To branch on these is undefined, so any target will do.
        ConstKind::Undef | ConstKind::Poison => Some([0, 0]),
        _ => None,
    };
    match (body[terminator].op, body.operands(terminator)) {
        (Op::Br, &[_, yes, no]) if yes == no => Some(yes),
        (Op::Br, &[condition, yes, no]) => Some(if known(condition)? == [0, 0] { no } else { yes }),
        (Op::Switch, &[_, default]) => Some(default),
        (Op::Switch, &[value, default, ref cases @ ..]) if known(cases[0]).is_some() => {
            let value = known(value)?;
            Some(cases.chunks_exact(2).find(|case| known(case[0]) == Some(value)).map_or(default, |case| case[1]))
        }
        _ => None,
    }
}

/// Cuts a block off after a call that never returns.
fn stop_at_noreturn(view: &View<'_>, body: &mut Body, block: BlockId) -> bool {
    let never_returns = |&id: &InstId| {
        matches!(body[id].op, Op::Call(call) if call.tail != Tail::Must) && view.call_has(body, id, Attr::NoReturn)
    };
    let Some(position) = body[block].insts.iter().position(never_returns) else { return false };
    let next = body[block].insts[position + 1..].iter().find(|&&id| !body[id].op.is_debug());
    if next.is_some_and(|&next| body[next].op == Op::Unreachable) {
        return false;
    }
    // The rest becomes an unreachable block, for `prune` to take with all that it dominates.
    split_block(body, block, position + 1);
    body.push(block, Op::Unreachable, TypeId::VOID, &[], body[body[block].insts[position]].location);
    true
}

/// Joins each block with a successor that has no other predecessor. The phis must be up to date.
pub fn merge_blocks(body: &mut Body, cfg: &Cfg) -> bool {
    let mut gone = Replacements::new(body);
    let mut absorbers = vec![None; body.blocks.len()];
    // In this order a chain is absorbed from its head, so each instruction moves once.
    for &block in &cfg.order {
        while let Some(&jump) = body[block].insts.last()
            && let (Op::Br, &[Value::Block(next)]) = (body[jump].op, body.operands(jump))
            && cfg.predecessors(next).len() == 1
            && next != block
            && body[next].label.is_none()
        {
            for &phi in body.phis(next) {
                gone.set(phi, body.operands(phi)[0]);
            }
            gone.delete(jump);
            let moved = std::mem::take(&mut body[next].insts);
            body[block].insts.extend(moved);
            absorbers[next.index()] = Some(block);
        }
    }
    // Only phis can still name an absorbed block.
    for operand in body.all_operands_mut() {
        if let Value::Block(block) = operand
            && let Some(absorber) = absorbers[block.index()]
        {
            *block = absorber;
        }
    }
    gone.apply(body)
}
