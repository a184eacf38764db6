//! How much of a callee would be left at one call, once its constant arguments have been folded in.
//!
//! It walks the blocks that stay reachable, and counts what does not fold. Phis are never folded, so a value is
//! constant only if it is so on every path, and one visit to each block is enough.

use crate::analysis::instruction_size;
use crate::engine::View;
use crate::scalar::simplify_instruction;
use ingot_bitcode::ir::{BlockId, Body, ConstId, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::collections::VecDeque;

/// A call that becomes direct is cheaper, and may be inlined in turn.
const DIRECT_CALL_BONUS: u32 = 8;

/// `None` as soon as the size is known to pass `limit`.
pub fn size_with_arguments(view: &View<'_>, body: &Body, arguments: &[Value], limit: u32) -> Option<u32> {
    let mut known: FxHashMap<Value, ConstId> = FxHashMap::default();
    for (index, &argument) in (0..).zip(arguments) {
        if let Value::Constant(constant) = argument {
            known.insert(Value::Argument(index), constant);
        }
    }
    let mut reached = FxHashSet::from_iter([BlockId::ENTRY]);
    let mut pending = VecDeque::from([BlockId::ENTRY]);
    let mut size = 0;
    let mut bonus = 0;
    while let Some(block) = pending.pop_front() {
        for &id in body[block].insts.iter().filter(|&&id| !body[id].op.is_debug() && !body[id].op.is_phi()) {
            let own = body.operands(id);
            let operands: SmallVec<[Value; 8]> =
                own.iter().map(|value| known.get(value).map_or(*value, |&c| c.into())).collect();
            let decided = decided_target(body[id].op, &operands);
            if body[id].op.is_terminator() {
                for target in body.successors(block) {
                    if decided.is_none_or(|only| only == target.into()) && reached.insert(target) {
                        pending.push_back(target);
                    }
                }
            }
            let is_affected = operands[..] != *own;
            if is_affected && let Some(equal) = simplify_instruction(view, body, id, &operands) {
                if let Value::Constant(constant) = equal {
                    known.insert(id.into(), constant);
                }
            } else if decided.is_none() {
                size += instruction_size(view, body, id);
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
