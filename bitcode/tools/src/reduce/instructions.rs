//! Reductions within blocks.

use super::case::{Case, Picker};
use ingot_bitcode::ir::{AttrsId, Body, ConstKind, Context, Global, InstId, Value};

pub fn bodies(case: &mut Case) -> impl Iterator<Item = &mut Body> {
    case.module.globals.iter_mut().filter_map(Global::body_mut)
}

/// Takes instructions out of their blocks, and gives their users zero instead.
pub fn delete(context: &Context, body: &mut Body, mut is_chosen: impl FnMut(&Body, InstId) -> bool) {
    let mut zeros = vec![None; body.inst_capacity()];
    for id in body.inst_ids().filter(|&id| is_chosen(body, id)) {
        zeros[id.index()] = Some(Value::Constant(context.zero(body[id].ty)));
    }
    for operand in body.all_operands_mut() {
        if let Value::Inst(id) = *operand
            && let Some(zero) = zeros[id.index()]
        {
            *operand = zero;
        }
    }
    for block in &mut body.blocks {
        block.insts.retain(|id| zeros[id.index()].is_none());
    }
}

pub fn drop_instructions(context: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    for body in bodies(case) {
        delete(context, body, |body, id| !body[id].op.is_terminator() && picker.drops());
    }
}

/// Puts zero in the place of results and addresses, so that what gave them can go.
pub fn drop_operands(context: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    for body in bodies(case) {
        for id in body.inst_ids().collect::<Vec<_>>() {
            for position in usize::from(body[id].op.call().is_some())..body.operands(id).len() {
                let operand = body.operands(id)[position];
                let has_origin = match operand {
                    Value::Constant(id) => {
                        matches!(context.constant(id).kind, ConstKind::Global(_) | ConstKind::Expression(..))
                    }
                    other => other.as_inst().is_some(),
                };
                if has_origin && picker.drops() {
                    body.operands_mut(id)[position] = context.zero(body.type_of(context, operand)).into();
                }
            }
        }
    }
}

pub fn drop_annotations(_: &Context, case: &mut Case, picker: &mut Picker<'_>) {
    for body in bodies(case) {
        for id in body.inst_ids().collect::<Vec<_>>() {
            if !body.attachments(id).is_empty() && picker.drops() {
                body.set_attachments(id, &[]);
            }
            if let Some(call) = body[id].op.call_mut()
                && call.attributes != AttrsId::NONE
                && picker.drops()
            {
                call.attributes = AttrsId::NONE;
            }
        }
    }
}
