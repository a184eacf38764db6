//! How much of a callee would be left at one call, once its constant arguments have been folded in.

use crate::analysis::instruction_size;
use crate::engine::View;
use crate::scalar::simplify_instruction;
use ingot_bitcode::ir::{BlockId, Body, ConstId, Op, Value};
use smallvec::SmallVec;

/// A call that becomes direct is cheaper, and may be inlined in turn.
const DIRECT_CALL_BONUS: u32 = 8;

/// `None` as soon as the size is known to pass `limit`.
pub fn size_with_arguments(view: &View<'_>, body: &Body, arguments: &[Value], limit: u32) -> Option<u32> {
    let mut known: rustc_hash::FxHashMap<Value, ConstId> =
        (0..).map(Value::Argument).zip(arguments).filter_map(|(p, a)| Some((p, a.as_constant()?))).collect();
    let mut reached = rustc_hash::FxHashSet::from_iter([BlockId::ENTRY]);
    let mut pending = std::collections::VecDeque::from([BlockId::ENTRY]);
    let mut size = 0;
    let mut bonus = 0;
    while let Some(block) = pending.pop_front() {
        for &id in body[block].insts.iter().filter(|&&id| !body[id].op.is_debug() && !body[id].op.is_phi()) {
            let own = body.operands(id);
            let operands: SmallVec<[Value; 8]> =
                own.iter().map(|value| known.get(value).map_or(*value, |&c| c.into())).collect();
            let decided = decided_target(body[id].op, &operands);
            if body[id].op.is_terminator() {
                let targets = body.successors(block).filter(|&target| decided.is_none_or(|only| only == target.into()));
                pending.extend(targets.filter(|&target| reached.insert(target)));
            }
            let is_affected = operands[..] != *own;
            match is_affected.then(|| simplify_instruction(view, body, id, &operands)).flatten() {
                Some(equal) => known.extend(equal.as_constant().map(|constant| (id.into(), constant))),
                None if decided.is_some() => {}
                None => size += instruction_size(view, body, id),
            }
            if body[id].op.call().is_some() && operands[0] != own[0] {
                bonus = DIRECT_CALL_BONUS;
            }
            if size > limit + bonus {
                return None;
            }
        }
    }
    Some(size.saturating_sub(bonus))
}

fn decided_target(op: Op, operands: &[Value]) -> Option<Value> {
    match (op, operands) {
        (Op::Br, &[Value::Constant(ConstId::TRUE), target, _] | &[Value::Constant(ConstId::FALSE), _, target]) => {
            Some(target)
        }
        (Op::Switch, &[value @ Value::Constant(_), default, ref cases @ ..]) => {
            Some(cases.chunks_exact(2).find(|case| case[0] == value).map_or(default, |case| case[1]))
        }
        _ => None,
    }
}
