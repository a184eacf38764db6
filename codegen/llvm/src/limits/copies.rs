//! Spreads the uses of an integer over copies of it, when there are thousands in a row.
//!
//! LLVM's register coalescer and scheduler visit all uses of a register for each sum that it is part of, and
//! instcombine visits all branches on a value for each comparison of it. A copy is an empty `asm` that hands its
//! operand back, so it costs one move.
//!
//! Uses are counted along paths down the dominator tree. The cases of a `switch` therefore do not add up.

use super::blocks::call_empty_assembly;
use ingot_bitcode::ir::{BlockId, Body, Cfg, Context, DataLayout, Dominators, InstId, Op, Type, TypeId, Value};

/// The uses in a row that the value itself serves, and each copy after it. Powers of two keep vectors whole.
const USES_OF_ORIGINAL: u32 = 1_024;
const USES_OF_COPY: u32 = 256;

/// What stands for a value at one point of the walk.
#[derive(Clone, Copy)]
struct Current {
    copy: Option<InstId>,
    uses_left: u32,
}

/// Says whether it made a copy.
pub fn copy_busy_values(context: &Context, layout: &DataLayout, body: &mut Body) -> bool {
    let mut totals = vec![0; body.parameters.len() + body.inst_capacity()];
    for id in body.inst_ids().filter(|&id| is_arithmetic(body, id)) {
        for number in body.operands(id).iter().filter_map(|&value| number_of(body, value)) {
            totals[number] += 1;
        }
    }
    if totals.iter().all(|&total| total <= USES_OF_ORIGINAL) {
        return false;
    }
    let dominators = Dominators::new(&Cfg::new(body));
    let mut current = vec![Current { copy: None, uses_left: USES_OF_ORIGINAL }; totals.len()];
    let mut undo: Vec<(usize, Current)> = Vec::new();
    let mut changed = false;
    let mut pending = vec![(BlockId::ENTRY, 0)];
    while let Some((block, undo_length)) = pending.pop() {
        for (number, old) in undo.drain(undo_length..).rev() {
            current[number] = old;
        }
        for id in std::mem::take(&mut body[block].insts) {
            let operand_count = if is_arithmetic(body, id) { body.operands(id).len() } else { 0 };
            for position in 0..operand_count {
                let value = body.operands(id)[position];
                let ty = body.type_of(context, value);
                let Some(number) = number_of(body, value) else { continue };
                if !fits_register(context, layout, ty) {
                    continue;
                }
                let state = &mut current[number];
                undo.push((number, *state));
                if state.uses_left == 0 {
                    let copy = call_empty_assembly(context, body, block, ty, "=r,0", &[value]);
                    body[copy].location = body[id].location;
                    *state = Current { copy: Some(copy), uses_left: USES_OF_COPY };
                    changed = true;
                }
                state.uses_left -= 1;
                body.operands_mut(id)[position] = state.copy.map_or(value, Value::Inst);
            }
            body[block].insts.push(id);
        }
        pending.extend(dominators.children(block).iter().map(|&child| (child, undo.len())));
    }
    changed
}

fn is_arithmetic(body: &Body, id: InstId) -> bool {
    matches!(body[id].op, Op::Binary(..) | Op::Compare(..))
}

/// Numbers arguments and instructions together.
fn number_of(body: &Body, value: Value) -> Option<usize> {
    match value {
        Value::Argument(index) => Some(index as usize),
        Value::Inst(id) => Some(body.parameters.len() + id.index()),
        _ => None,
    }
}

pub fn fits_register(context: &Context, layout: &DataLayout, ty: TypeId) -> bool {
    let bits = |ty| layout.bits(context, ty);
    matches!(context.ty(ty), Type::Int(8 | 16 | 32 | 64)) && bits(ty) <= bits(TypeId::PTR)
}
