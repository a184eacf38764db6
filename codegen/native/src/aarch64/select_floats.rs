//! The selection rules for floating-point numbers and vectors.

use super::condition::Condition;
use super::encode::Word;
use super::forms::{self, DOUBLE};
use super::op::Op as A;
use super::select::{Rules, S};
use crate::lir::{Op, Rounding, Ty, Value, VectorOp};
use crate::machine::Role;

pub fn vector_word(op: VectorOp, lane: Ty) -> Option<Word> {
    let form = match (op, lane.is_int()) {
        (VectorOp::And, _) => return Some(forms::VECTOR_AND.plain()),
        (VectorOp::Or, _) => return Some(forms::VECTOR_ORR.plain()),
        (VectorOp::Xor, _) => return Some(forms::VECTOR_EOR.plain()),
        (VectorOp::Shl(count), _) => return Some(forms::VECTOR_SHL.plain().lane_shift(lane, count.into())),
        (VectorOp::LShr(count), _) => return Some(forms::VECTOR_USHR.plain().lane_shift(lane, -i32::from(count))),
        (VectorOp::AShr(count), _) => return Some(forms::VECTOR_SSHR.plain().lane_shift(lane, -i32::from(count))),
        (VectorOp::Add, true) => forms::VECTOR_ADD,
        (VectorOp::Sub, true) => forms::VECTOR_SUB,
        (VectorOp::Mul, true) if lane != Ty::I64 => forms::VECTOR_MUL,
        (VectorOp::Equal, true) => forms::VECTOR_CMEQ,
        (VectorOp::SignedGreater, true) => forms::VECTOR_CMGT,
        (VectorOp::Add, false) => forms::VECTOR_FADD,
        (VectorOp::Sub, false) => forms::VECTOR_FSUB,
        (VectorOp::Mul, false) => forms::VECTOR_FMUL,
        (VectorOp::Div, false) => forms::VECTOR_FDIV,
        _ => return None,
    };
    Some(form.plain().lanes(lane))
}

impl Rules {
    pub fn select_float(s: &mut S<'_>, value: Value) {
        let node = s.function[value];
        let [a, b, c] = node.args;
        let ty = node.ty;
        let from = s.function[a].ty;
        let double = |ty: Ty| if ty == Ty::F64 { DOUBLE } else { 0 };
        let word = match node.op {
            Op::FAdd => forms::FADD.of(ty),
            Op::FSub => forms::FSUB.of(ty),
            Op::FMul => forms::FMUL.of(ty),
            Op::FDiv => forms::FDIV.of(ty),
            Op::FNeg => forms::FNEG.of(ty),
            Op::FAbs => forms::FABS.of(ty),
            Op::FSqrt => forms::FSQRT.of(ty),
            Op::Fma => forms::FMADD.of(ty),
            Op::FRound(Rounding::Even) => forms::FRINTN.of(ty),
            Op::FRound(Rounding::Down) => forms::FRINTM.of(ty),
            Op::FRound(Rounding::Up) => forms::FRINTP.of(ty),
            Op::FRound(Rounding::TowardZero) => forms::FRINTZ.of(ty),
            Op::FRound(Rounding::Current) => forms::FRINTI.of(ty),
            Op::FRound(Rounding::CurrentExact) => forms::FRINTX.of(ty),
            Op::FConvert => if ty == Ty::F64 { forms::FCVT_UP } else { forms::FCVT_DOWN }.plain(),
            Op::IntToFloat { is_signed } => {
                if is_signed { forms::SCVTF } else { forms::UCVTF }.of(from).with(double(ty))
            }
            Op::FloatToInt { is_signed } => {
                if is_signed { forms::FCVTZS } else { forms::FCVTZU }.of(ty).with(double(from))
            }
            Op::Bitcast if from.is_int() => forms::FMOV_IN.of(from),
            Op::Bitcast if ty.is_int() => forms::FMOV_OUT.of(ty),
            Op::Bitcast => {
                s.def(value);
                s.read(a, Role::Tied);
                return s.finish(A::Copy(from));
            }
            Op::Select => {
                let Condition { test, operands, code } = Self::condition(s, a);
                s.def(value);
                for operand in operands {
                    s.read(operand, Role::Use);
                }
                s.read(c, Role::Tied);
                s.read(b, Role::Late);
                return s.finish(A::SelectVector(test, code));
            }
            Op::Lanes(op, lane) => vector_word(op, lane).expect("only what the target has is used"),
            Op::Splat => if from.is_int() { forms::DUP_INT } else { forms::DUP_LANE }.plain().element(from, 0),
            Op::SignBits(lane) => return Self::give(s, value, A::SignBits(lane), &[a]),
            Op::HighHalf => forms::DUP_LANE.plain().element(Ty::I64, 1),
            Op::Lower(index) => forms::DUP_LANE.plain().element(Ty::I32, index.into()),
            Op::Interleave(lane) => forms::VECTOR_ZIP1.plain().lanes(lane),
            op => unreachable!("{op:?} is gone before selection"),
        };
        Self::plain(s, value, word, node.uses());
    }
}
