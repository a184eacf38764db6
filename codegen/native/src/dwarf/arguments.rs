//! Where a function's arguments are before the allocator has them: in the prologue, and while they move to their homes.

use super::places::Place;
use crate::generate::Generated;
use crate::lir::{Area, BlockId, Function, Op, Value};
use crate::machine::{Assembled, Location, Reg};
use crate::regalloc::Step;

/// The place in which a value arrives, and the offset up to which it stays there.
pub fn arrival(function: &Function, generated: &Generated, code: &Assembled, value: Value) -> Option<(Place, u32)> {
    let node = function.nodes.get(value.index())?;
    let (place, stays) = match node.op {
        Op::Receive(reg) => (Place::Register(reg), !is_overwritten(generated, reg)),
        Op::Load(_) if let Op::Frame(Area::Incoming, offset) = function[node.args[0]].op => {
            (Place::Frame(offset.into()), true)
        }
        _ => return None,
    };
    // The prologue has the first point, and the moves have the third.
    let end = match (starts_by_receiving(function, generated), stays) {
        (true, true) => 4,
        (true, false) => 2,
        (false, _) => 0,
    };
    let rows = code.rows_with_ends().take_while(|(row, _)| row.point.is_some_and(|point| point < end));
    Some((place, rows.last().map_or(1, |(_, end)| end)))
}

/// Whether the first instruction is the one that makes no code, and only defines the arguments.
fn starts_by_receiving(function: &Function, Generated { selection, .. }: &Generated) -> bool {
    let Some(first) = selection.operands[selection.operands_of(0)].first() else { return false };
    let is_received = function.nodes.get(first.value.index()).is_some_and(|node| matches!(node.op, Op::Receive(_)));
    is_received && !selection.insts[0].is_call
}

/// Whether one of the moves around the first instruction writes a register.
fn is_overwritten(generated: &Generated, reg: Reg) -> bool {
    let steps = generated.allocation.block_steps(BlockId::ENTRY);
    steps.iter().take_while(|step| !matches!(step, Step::Before(1))).any(|step| match *step {
        Step::Move { to, .. } => to == Location::Reg(reg),
        Step::Swap(a, b) => a == reg || b == reg,
        Step::Before(_) | Step::Inst(_) => false,
    })
}
