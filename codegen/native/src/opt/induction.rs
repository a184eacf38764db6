//! Advances a loop's counters and pointers at the very end of each round.
//!
//! The old and the new value can then share a register. Otherwise the back edge needs a move, and often a jump too.
//! Uses after that point take the new value, and work the old one out from it.

use crate::lir::{BlockId, Exit, Flow, Function, Op, Value};
use ingot_bitcode::analysis::LoopId;
use rustc_hash::FxHashMap;

/// A loop's parameter, and the sum that the latch gives it.
#[derive(Clone, Copy)]
struct Induction {
    old: Value,
    new: Value,
    latch: BlockId,
}

/// For a value, what stands for it from the end of a block on.
type Successors = FxHashMap<Value, (BlockId, Value)>;

/// Says whether it has changed anything.
pub fn advance_late(function: &mut Function, flow: &Flow) -> bool {
    if flow.loops.is_empty() {
        return false;
    }
    let homes = function.homes();
    let counts = function.use_counts();
    let mut successors = Successors::default();
    let inductions: Vec<_> = flow.loops.ids().flat_map(|id| inductions(function, flow, &homes, id)).collect();
    let last_uses = last_uses(function, flow);
    for induction in inductions {
        let position = |value: Value| last_uses[value.index()];
        if position(induction.old).used > position(induction.new).defined {
            advance(function, flow, (&homes, &counts), induction, &mut successors);
        }
    }
    if successors.is_empty() {
        return false;
    }
    rewrite_later_uses(function, flow, &successors);
    true
}

fn inductions(function: &Function, flow: &Flow, homes: &[BlockId], id: LoopId) -> Vec<Induction> {
    let header = flow.loops[id].header;
    let mut latches = flow.loops.latches(&flow.cfg, id);
    let (Some(latch), None) = (latches.next(), latches.next()) else { return Vec::new() };
    let is_plain = flow.loops[id].is_reducible
        && flow.loops.loop_of(latch) == Some(id)
        && matches!(function[latch].exit, Exit::Jump | Exit::Branch)
        && !matches!(function[latch].operand, flag if flag.is_some() && function[flag].op == Op::Second);
    let Some(edge) = function[latch].edges.iter().find(|edge| is_plain && edge.target == header) else {
        return Vec::new();
    };
    let is_step = |&Induction { old, new, .. }: &Induction| {
        let [base, step, _] = function[new].args;
        function[new].op == Op::Add && base == old && !flow.loops.contains(id, homes[step.index()])
    };
    let pairs = function[header].params.iter().zip(&edge.args);
    pairs.map(|(&old, &new)| Induction { old, new, latch }).filter(is_step).collect()
}

/// Positions in reverse postorder.
#[derive(Clone, Copy, Default)]
struct Extent {
    defined: u32,
    used: u32,
}

/// An address is computed by the access that it is for, so its parts count as used there.
fn last_uses(function: &Function, flow: &Flow) -> Vec<Extent> {
    let mut extents = vec![Extent::default(); function.nodes.len()];
    let mut position = u32::MAX;
    for &block in flow.cfg.order.iter().rev() {
        position -= 1;
        let operand = function[block].operand;
        for value in function[block].exit_uses() {
            extents[value.index()].used = extents[value.index()].used.max(position);
        }
        for value in function.real_nodes(block).rev() {
            position -= 1;
            extents[value.index()].defined = position;
            let is_folded = matches!(function[value].op, Op::Add | Op::Shl) || value == operand;
            let is_own_step = |arg: Value| function[arg].op == Op::Param && is_passed(function, block, value);
            for &arg in function[value].uses() {
                let used = if is_folded && !is_own_step(arg) { extents[value.index()].used } else { position };
                extents[arg.index()].used = extents[arg.index()].used.max(used);
            }
        }
    }
    extents
}

fn is_passed(function: &Function, block: BlockId, value: Value) -> bool {
    const MAX_SEARCHED: usize = 32;
    function[block].exit_uses().take(MAX_SEARCHED).any(|arg| arg == value)
}

fn advance(
    function: &mut Function,
    flow: &Flow,
    (homes, counts): (&[BlockId], &[u32]),
    Induction { old, new, latch }: Induction,
    successors: &mut Successors,
) {
    let node = function[new];
    let late = append(function, latch, Op::Add, [old, node.args[1]]);
    function[late].location = node.location;
    successors.insert(new, (latch, late));
    let step = function.as_constant(node.args[1]);
    if let Some(step) = step {
        let back = function.constant(node.ty, step.wrapping_neg());
        successors.insert(old, (latch, append(function, latch, Op::Add, [late, back])));
    }

    // The branch makes its comparison itself, which is after the step.
    let flag = function[latch].operand;
    if !flag.is_some() || counts.get(flag.index()).is_some_and(|&count| count > 1) {
        return;
    }
    let Op::Cmp(cond) = function[flag].op else { return };
    let is_invariant = |value: Value| {
        let id = flow.loops.loop_of(latch);
        homes.get(value.index()).is_some_and(|&home| id.is_some_and(|id| !flow.loops.contains(id, home)))
    };
    let mut sides = [function[flag].args[0], function[flag].args[1]];
    match sides {
        _ if sides.contains(&new) => sides = sides.map(|side| if side == new { late } else { side }),
        [counter, limit] if counter == old && cond.is_equality() && is_invariant(limit) => {
            let limit = match function.as_constant(limit).zip(step) {
                Some((limit, step)) => function.constant(node.ty, limit.wrapping_add(step)),
                None if function.is_floating(limit) => return,
                None => append(function, latch, Op::Add, [limit, node.args[1]]),
            };
            sides = [late, limit];
        }
        _ => return,
    }
    let comparison = function.create(Op::Cmp(cond), function[flag].ty, &sides);
    function[comparison].bits = 1;
    function[comparison].location = function[flag].location;
    function[latch].nodes.push(comparison);
    function[latch].operand = comparison;
}

fn append(function: &mut Function, block: BlockId, op: Op, args: [Value; 2]) -> Value {
    let value = function.create(op, function[args[0]].ty, &args);
    function[value].location = function[block].location;
    function[block].nodes.push(value);
    value
}

fn rewrite_later_uses(function: &mut Function, flow: &Flow, successors: &Successors) {
    for &id in &flow.cfg.order {
        let successor = |value: Value, is_at_exit: bool| match successors.get(&value) {
            Some(&(latch, later)) if (is_at_exit || latch != id) && flow.dominators.dominates(latch, id) => later,
            _ => value,
        };
        let mut block = std::mem::take(&mut function[id]);
        for &value in &block.nodes {
            function[value].args = function[value].args.map(|arg| successor(arg, false));
        }
        for value in block.exit_uses_mut() {
            *value = successor(*value, true);
        }
        function[id] = block;
    }
}
