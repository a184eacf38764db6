//! Stack protectors: a guard between the frame's objects and the return address, checked before the frame is left.

use crate::lir::{Area, BlockId, Builder, Edge, Exit, Function, Op, Risk, Ty, Value};
use crate::translate::call_runtime;
use crate::unit::Unit;

#[derive(Clone, Copy, PartialEq)]
pub enum Protection {
    None,
    /// For functions with a buffer.
    Buffers,
    /// For functions with any object whose address is used.
    Strong,
    Always,
}

pub fn is_needed(function: &Function, protection: Protection) -> bool {
    let least = match protection {
        Protection::None => return false,
        Protection::Always => return true,
        Protection::Buffers => Risk::Buffer,
        Protection::Strong => Risk::Scalar,
    };
    let is_at_risk = |value: Value, is_accessed: bool| match function[value].op {
        Op::Frame(Area::Slot(slot), _) => {
            let risk = function.slots[slot as usize].risk;
            risk >= least && (risk > Risk::Scalar || !is_accessed)
        }
        _ => false,
    };
    let uses_risky = |&value: &Value| {
        let node = &function[value];
        let is_access = matches!(node.op, Op::Load(_) | Op::Store(_));
        node.uses().iter().enumerate().any(|(index, &arg)| is_at_risk(arg, is_access && index == 0))
    };
    let mut blocks = function.blocks.iter();
    function.has_dynamic_alloca
        || blocks.any(|block| block.nodes.iter().any(uses_risky) || block.exit_uses().any(|it| is_at_risk(it, false)))
}

pub fn insert(function: &mut Function, unit: &mut Unit<'_>) {
    let guard = function.add_slot(8, 8, Risk::Guard);
    let blocks = function.block_ids();
    let failure = function.add_block();
    for block in blocks {
        if let Some(position) = departure(function, block) {
            check_before(function, block, position, guard, failure);
        }
    }
    let entry = &function[BlockId::ENTRY].nodes;
    let received = entry.iter().take_while(|&&value| matches!(function[value].op, Op::Receive(_))).count();
    let set = function.create(Op::SetGuard, Ty::Void, &[guard]);
    function[BlockId::ENTRY].nodes.insert(received, set);
    call_runtime(&mut Builder::new(function, failure), unit, "__stack_chk_fail", &[], &[]);
}

/// Where a block starts to pass the values for a return, a tail call, or a call that throws.
fn departure(function: &Function, id: BlockId) -> Option<usize> {
    let block = &function[id];
    let op = |position: usize| function[block.nodes[position]].op;
    let last_call = (0..block.nodes.len()).rfind(|&position| matches!(op(position), Op::Call(_)));
    let throws = |&position: &usize| matches!(op(position), Op::Call(call) if function.calls[call as usize].may_unwind);
    let end = match block.exit {
        Exit::Return => block.nodes.len(),
        Exit::TailCall => last_call?,
        Exit::Unreachable => last_call.filter(throws)?,
        _ => return None,
    };
    let since_call = (0..end).rev().take_while(|&position| !matches!(op(position), Op::Call(_)));
    Some(since_call.filter(|&position| matches!(op(position), Op::Pass(_))).last().unwrap_or(end))
}

fn check_before(function: &mut Function, id: BlockId, position: usize, guard: Value, failure: BlockId) {
    let rest = function.add_block();
    let mut head = std::mem::take(&mut function[id]);
    function[rest].nodes = head.nodes.split_off(position);
    function[rest].take_exit(&mut head);
    function[id] = head;
    let mut builder = Builder::new(function, id);
    builder.location = builder[id].location;
    let is_broken = builder.add(Op::CheckGuard, Ty::I8, &[guard]);
    builder.branch(is_broken, Edge::to(failure).weighing(1e-6), Edge::to(rest));
}
