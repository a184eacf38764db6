//! Which constant operands of a function could as well be parameters.

use crate::engine::{Code, View};
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Attr, Body, ConstId, ConstKind, Expression, GlobalId, InstId, Op, Slot, Tail, Type, TypeId};

/// An instruction, and the position of one of its operands.
pub type Hole = (InstId, usize);

/// In layout order. `None` if the function's code would not mean the same one call further down.
pub fn holes(view: &View<'_>, id: GlobalId, code: &Code) -> Option<Vec<Hole>> {
    let body = &*code.body;
    let is_bound = |&call: &InstId| {
        body[call].op.call().is_some_and(|call| call.tail == Tail::Must)
            || matches!(view.intrinsic(body, call), Some(Intrinsic::FrameBound | Intrinsic::Coroutine))
    };
    if code.calls.iter().any(is_bound) || view.summary(id)?.assembly.is_some() {
        return None;
    }
    // Hardened code must not gain indirect calls that nothing checks.
    let has_checked_calls = view.function_attributes(id).text(view.context.name("ptrauth-calls")).is_some()
        || view.interface(id).attachment(view.context.name("kcfi_type")).is_some();
    let mut holes = Vec::new();
    for inst in body.inst_ids() {
        for (position, operand) in body.operands(inst).iter().enumerate() {
            let is_callee = position == 0 && body[inst].op.call().is_some();
            if operand.as_constant().is_some_and(|constant| can_be_passed(view, constant))
                && takes_any_value(view, body, inst, position)
                && !(is_callee && has_checked_calls)
            {
                holes.push((inst, position));
            }
        }
    }
    Some(holes)
}

fn can_be_passed(view: &View<'_>, id: ConstId) -> bool {
    let constant = view.context.constant(id);
    let mut is_plain = view.is_portable(id);
    view.context.walk_constant(id, |part| {
        is_plain &= matches!(
            part.kind,
            ConstKind::Int(_)
                | ConstKind::Zero
                | ConstKind::Global(_)
                | ConstKind::Expression(Expression::Gep { .. }, _)
        );
    });
    is_plain && (constant.ty == TypeId::PTR || matches!(view.context.ty(constant.ty), Type::Int(8 | 16 | 32 | 64)))
}

fn takes_any_value(view: &View<'_>, body: &Body, id: InstId, position: usize) -> bool {
    match body[id].op {
        Op::Load(_) | Op::Store(_) | Op::Binary(..) | Op::Compare(..) | Op::Select(_) | Op::Phi(_) | Op::Ret => true,
        // Later indices may choose the member of a structure.
        Op::Gep { .. } => position <= 1,
        Op::Call(_) | Op::Invoke(_) if body.has_bundles(id) => false,
        Op::Call(_) | Op::Invoke(_) => match view.intrinsic(body, id) {
            Some(Intrinsic::Copy | Intrinsic::Fill) => (1..=3).contains(&position),
            Some(_) => false,
            None if position == 0 => can_be_called_indirectly(view, body, id),
            None => {
                !view.call_attributes(body, id, Slot::Parameter(position as u32 - 1)).any(|it| it.has(Attr::ImmArg))
            }
        },
        _ => false,
    }
}

/// How a callee takes its arguments must be said at the call too, since an indirect call has nothing else to go by.
fn can_be_called_indirectly(view: &View<'_>, body: &Body, id: InstId) -> bool {
    const OF_CONVENTION: [Attr; 6] =
        [Attr::ZeroExtend, Attr::SignExtend, Attr::InReg, Attr::ByVal, Attr::StructRet, Attr::Nest];
    let Some(callee) = view.callee(body, id).filter(|&callee| view.has_exact_body(callee)) else { return false };
    let Some(call) = body[id].op.call() else { return false };
    let is_said = view.context.attribute_slots(view.interface(callee).attributes).all(|(slot, set)| {
        let at_call = view.context.attributes(call.attributes, slot);
        OF_CONVENTION.iter().all(|&kind| !set.has(kind) || at_call.has(kind))
    });
    is_said && !view.function_attributes(callee).has_any(&[Attr::NoCfCheck, Attr::Convergent])
}
