//! Questions about floating-point instructions.

use ingot_bitcode::ir::{Body, GlobalId, InstId, Op, Type, TypeId};
use ingot_passes::Program;

// Fast-math flags. `nnan` and `ninf` are absent, as they change no defined result.
pub const NO_SIGNED_ZEROS: u8 = 1 << 3;
pub const RECIPROCAL: u8 = 1 << 4;
pub const CONTRACT: u8 = 1 << 5;
pub const APPROXIMATE: u8 = 1 << 6;
pub const REASSOCIATE: u8 = 1 << 7;

/// `None` unless the instruction computes with floating-point numbers.
pub fn fast_math_flags(program: &Program<'_>, body: &Body, at: InstId) -> Option<u8> {
    match body[at].op {
        Op::Compare(predicate, flags) => predicate.is_float().then_some(flags.0),
        _ if !is_float(program, body[at].ty) => None,
        Op::Binary(_, flags) | Op::FNeg(flags) | Op::Cast(_, flags) | Op::Phi(flags) | Op::Select(flags) => {
            Some(flags.0)
        }
        op => op.call().map(|call| call.flags.0),
    }
}

pub fn callee_name<'c>(program: &Program<'c>, body: &Body, at: InstId) -> &'c [u8] {
    program.callee(body, at).map_or(&[], |callee| program.context.text(program[callee].name))
}

/// No CPU fuses numbers that are wider than a double.
pub fn is_multiply_add(program: &Program<'_>, body: &Body, at: InstId) -> bool {
    matches!(body[at].op, Op::Call(_))
        && callee_name(program, body, at).starts_with(b"llvm.fmuladd.")
        && scalar(program, body[at].ty).float_bits().is_some_and(|bits| bits <= 64)
}

pub fn is_float(program: &Program<'_>, ty: TypeId) -> bool {
    scalar(program, ty).float_bits().is_some()
}

pub fn scalar<'c>(program: &Program<'c>, ty: TypeId) -> &'c Type {
    program.context.ty(program.context.scalar_type(ty))
}

pub fn has_multiply_add(program: &Program<'_>, id: GlobalId) -> bool {
    program[id].body().is_some_and(|body| body.inst_ids().any(|at| is_multiply_add(program, body, at)))
}
