//! Estimates of machine-code size, in units of about one instruction.

use crate::engine::{Analysis, Code, Program, View};
use crate::intrinsics::Intrinsic;
use ingot_bitcode::ir::{Body, CastOp, GlobalId, InstId, Op};

/// The call itself, a move for each argument, and its share of saving what is live across it.
pub fn call_size(body: &Body, id: InstId) -> u32 {
    2 + body.arguments(id).len() as u32
}

pub fn instruction_size(view: &View<'_>, body: &Body, id: InstId) -> u32 {
    let operands = body.operands(id);
    match body[id].op {
        Op::Debug(_) | Op::Phi(_) | Op::Alloca { .. } | Op::Freeze | Op::ExtractValue | Op::InsertValue => 0,
        Op::Ret | Op::Unreachable => 0,
        Op::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr, _) => 0,
        Op::Br => (operands.len() > 1).into(),
        // A constant offset folds into the access that uses it.
        Op::Gep { .. } => operands[1..].iter().filter(|index| index.as_constant().is_none()).count() as u32,
        Op::Switch => 2 + operands.len() as u32 / 2,
        Op::Select(_) | Op::LandingPad { .. } | Op::Resume => 2,
        Op::Invoke(_) => call_size(body, id) + 2,
        Op::Call(_) | Op::CallBr(_) => match view.intrinsic(body, id) {
            Some(intrinsic) if intrinsic.is_hint() => 0,
            Some(Intrinsic::Copy | Intrinsic::Fill) => 4,
            Some(_) => 2,
            None => call_size(body, id),
        },
        _ => 1,
    }
}

/// The [`body_size`] of a function that has a body.
pub fn function_size(program: &Program<'_>, id: GlobalId) -> Option<u32> {
    program.analyze(id, &Measure)
}

struct Measure;

ingot_bitcode::encodable!(struct Measure);

impl Analysis for Measure {
    type Output = u32;
    const DEPENDS_ON_ID_ORDER: bool = false;

    fn run(&self, view: &View<'_>, _: GlobalId, code: &Code) -> u32 {
        body_size(view, &code.body)
    }
}

pub fn body_size(view: &View<'_>, body: &Body) -> u32 {
    body.inst_ids().map(|id| instruction_size(view, body, id)).sum()
}
