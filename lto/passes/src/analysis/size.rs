//! Estimates of machine-code size, in units of about one instruction.

use crate::intrinsics::Intrinsic;
use crate::program::Program;
use ingot_bitcode::ir::{Body, CastOp, GlobalId, InstId, Op};

/// The call itself, a move for each argument, and its share of saving what is live across it.
pub fn call_size(body: &Body, id: InstId) -> u32 {
    2 + body.arguments(id).len() as u32
}

pub fn instruction_size(program: &Program<'_>, body: &Body, id: InstId) -> u32 {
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
        Op::Call(_) | Op::CallBr(_) => match program.intrinsic(body, id) {
            Some(intrinsic) if intrinsic.is_hint() => 0,
            Some(Intrinsic::Copy | Intrinsic::Fill) => 4,
            Some(_) => 2,
            None => call_size(body, id),
        },
        _ => 1,
    }
}

impl Program<'_> {
    /// The [`body_size`] of a function that has a body.
    pub(crate) fn size(&self, id: GlobalId) -> Option<u32> {
        self[id].body()?;
        self.recall(id, &(), |program, id, ()| Some(body_size(program, &program.code(id)?.body)))
    }
}

pub fn body_size(program: &Program<'_>, body: &Body) -> u32 {
    body.inst_ids().map(|id| instruction_size(program, body, id)).sum()
}
