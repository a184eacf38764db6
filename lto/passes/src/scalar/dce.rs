//! Removes instructions whose results nothing needs, cycles of phis included.
//!
//! Every instruction starts as dead. Those with effects are needed, and so are the operands of what is needed. Debug
//! records need nothing, so that `-g` does not change the code.

use crate::analysis::{is_removable, split_address};
use crate::engine::View;
use ingot_bitcode::ir::{Body, DebugRecord, InstId, Node, NodeKind, Op, Value};

pub fn remove_dead(view: &View<'_>, body: &mut Body) -> bool {
    let mut needed = vec![false; body.inst_capacity()];
    let (records, code): (Vec<InstId>, Vec<InstId>) = body.inst_ids().partition(|&id| body[id].op.is_debug());
    let mut pending: Vec<InstId> = code.iter().copied().filter(|&id| !is_removable(view, body, id)).collect();
    for id in &pending {
        needed[id.index()] = true;
    }
    while let Some(id) = pending.pop() {
        for used in body.operands(id).iter().filter_map(|value| value.as_inst()) {
            if !needed[used.index()] {
                needed[used.index()] = true;
                pending.push(used);
            }
        }
    }
    for &record in &records {
        salvage(view, body, record, &needed);
        needed[record.index()] = true;
    }
    for block in body.blocks.iter_mut() {
        block.insts.retain(|id| needed[id.index()]);
    }
    code.iter().any(|id| !needed[id.index()])
}

/// Takes deleted values out of a debug record. An address that is a live one plus a constant stays describable.
fn salvage(view: &View<'_>, body: &mut Body, record: InstId, needed: &[bool]) {
    let is_gone = |value: Value| value.as_inst().is_some_and(|id| !needed[id.index()]);
    for position in 0..body.operands(record).len() {
        let value = body.operands(record)[position];
        if !is_gone(value) {
            continue;
        }
        let (base, offset) = split_address(view, body, value);
        let is_salvaged = !is_gone(base) && add_offset(view, body, record, offset).is_some();
        let new = if is_salvaged { base } else { view.context.poison(body.type_of(view.context, value)).into() };
        body.operands_mut(record)[position] = new;
    }
}

/// Makes a record add an offset to its address. `None` unless its expression is empty and the offset is not negative.
fn add_offset(view: &View<'_>, body: &mut Body, record: InstId, offset: i64) -> Option<()> {
    const PLUS_CONSTANT: u64 = 0x23;
    const STACK_VALUE: u64 = 0x9F;
    let tail: &[u64] = match body[record].op {
        Op::Debug(DebugRecord::Value { list: false }) => &[STACK_VALUE],
        Op::Debug(DebugRecord::Declare { list: false }) => &[],
        _ => return None,
    };
    let empty = view.context.node(body.operands(record)[1].as_metadata()?).filter(|node| node.len() == 1)?;
    let fields = [&[empty.number(0), PLUS_CONSTANT, u64::try_from(offset).ok()?], tail].concat();
    body.operands_mut(record)[1] = Value::Metadata(view.context.add_node(Node::new(NodeKind::Expression, &fields)));
    Some(())
}
