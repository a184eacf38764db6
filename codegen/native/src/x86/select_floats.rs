//! The selection rules for floating-point numbers and vectors, with SSE2.

use super::cc;
use super::forms::{self, Form};
use super::op::{Op as X, Source, Test};
use super::select::{Rules, S, load_form};
use crate::lir::{FloatCond, Op, Rounding, Ty, Value, VectorOp};
use crate::machine::Role;

pub fn vector_form(op: VectorOp, lane: Ty) -> Option<&'static Form> {
    use forms::*;
    let by_lane = match op {
        VectorOp::And => return Some(ANDPS),
        VectorOp::Or => return Some(ORPS),
        VectorOp::Xor => return Some(XORPS),
        VectorOp::Add => [Some(PADDB), Some(PADDW), Some(PADDD), Some(PADDQ), Some(ADDPS), Some(ADDPD)],
        VectorOp::Sub => [Some(PSUBB), Some(PSUBW), Some(PSUBD), Some(PSUBQ), Some(SUBPS), Some(SUBPD)],
        VectorOp::Mul => [None, Some(PMULLW), None, None, Some(MULPS), Some(MULPD)],
        VectorOp::Div => [None, None, None, None, Some(DIVPS), Some(DIVPD)],
        VectorOp::Equal => [Some(PCMPEQB), Some(PCMPEQW), Some(PCMPEQD), None, None, None],
        VectorOp::SignedGreater => [Some(PCMPGTB), Some(PCMPGTW), Some(PCMPGTD), None, None, None],
        VectorOp::Shl(_) => [None, Some(PSLLW), Some(PSLLD), Some(PSLLQ), None, None],
        VectorOp::LShr(_) => [None, Some(PSRLW), Some(PSRLD), Some(PSRLQ), None, None],
        VectorOp::AShr(_) => [None, Some(PSRAW), Some(PSRAD), None, None, None],
    };
    by_lane[lane as usize]
}

fn by_type(ty: Ty, single: &'static Form, double: &'static Form) -> &'static Form {
    if ty == Ty::F32 { single } else { double }
}

impl Rules {
    pub fn select_float(s: &mut S<'_>, value: Value) {
        let node = s.function[value];
        let [a, b, c] = node.args;
        let ty = node.ty;
        let from = s.function[a].ty;
        let sign = if ty == Ty::F32 { 1 << 31 } else { 1 << 63 };
        match node.op {
            Op::FAdd => Self::binary(s, value, by_type(ty, forms::ADDSS, forms::ADDSD), [a, b], true),
            Op::FSub => Self::binary(s, value, by_type(ty, forms::SUBSS, forms::SUBSD), [a, b], false),
            Op::FMul => Self::binary(s, value, by_type(ty, forms::MULSS, forms::MULSD), [a, b], true),
            Op::FDiv => Self::binary(s, value, by_type(ty, forms::DIVSS, forms::DIVSD), [a, b], false),
            Op::FNeg => Self::tied(s, value, a, X::Masked(forms::XORPS, sign)),
            Op::FAbs => Self::tied(s, value, a, X::Masked(forms::ANDPS, sign - 1)),
            Op::FSqrt => Self::convert(s, value, by_type(ty, forms::SQRTSS, forms::SQRTSD), Ty::I32),
            Op::FConvert => Self::convert(s, value, by_type(ty, forms::CVTSD2SS, forms::CVTSS2SD), Ty::I32),
            Op::IntToFloat { .. } => Self::convert(s, value, by_type(ty, forms::CVTSI2SS, forms::CVTSI2SD), from),
            Op::FloatToInt { .. } => Self::read(s, value, by_type(from, forms::CVTTSS2SI, forms::CVTTSD2SI), ty, a),
            Op::FloatToNearest => Self::read(s, value, by_type(from, forms::CVTSS2SI, forms::CVTSD2SI), ty, a),
            Op::FRound(mode) => {
                let control = match mode {
                    Rounding::Even => 8,
                    Rounding::Down => 9,
                    Rounding::Up => 10,
                    Rounding::TowardZero => 11,
                    Rounding::Current => 12,
                    Rounding::CurrentExact => 4,
                };
                Self::with_register(
                    s,
                    value,
                    a,
                    X::ReadWith(by_type(ty, forms::ROUNDSS, forms::ROUNDSD), Ty::I32, Source::Operand, control),
                );
            }
            Op::Fma => {
                s.def(value);
                s.read(c, Role::Tied);
                s.read(a, Role::Late);
                s.read(b, Role::Late);
                s.finish(X::Fma(ty));
            }
            Op::Bitcast => Self::bitcast(s, value, a),
            Op::Select => Self::choose_float(s, value, a, b, c),
            Op::Lanes(op @ (VectorOp::Shl(count) | VectorOp::LShr(count) | VectorOp::AShr(count)), lane) => {
                let form = vector_form(op, lane).expect("only what the target has is used");
                Self::tied(s, value, a, X::Unary(form, Ty::I32, count.into()));
            }
            Op::Lanes(op, lane) => {
                let form = vector_form(op, lane).expect("only what the target has is used");
                let commutes = !matches!(op, VectorOp::Sub | VectorOp::Div | VectorOp::SignedGreater);
                Self::binary(s, value, form, [a, b], commutes);
            }
            Op::Splat => Self::with_register(s, value, a, X::Splat(from)),
            Op::SignBits(Ty::I16) => Self::with_register(s, value, a, X::WordSigns),
            Op::SignBits(lane) => {
                let form = if lane == Ty::I8 {
                    forms::PMOVMSKB
                } else if lane == Ty::I32 {
                    forms::MOVMSKPS
                } else {
                    forms::MOVMSKPD
                };
                Self::with_register(s, value, a, X::Read(form, Ty::I32, Source::Operand));
            }
            Op::HighHalf => {
                Self::with_register(s, value, a, X::ReadWith(forms::PSHUFD, Ty::I32, Source::Operand, 0xEE))
            }
            Op::Lower(lane) => {
                Self::with_register(s, value, a, X::ReadWith(forms::PSHUFD, Ty::I32, Source::Operand, lane.into()));
            }
            Op::Interleave(lane) => {
                Self::binary(s, value, if lane == Ty::I32 { forms::UNPCKLPS } else { forms::UNPCKLPD }, [a, b], false);
            }
            op => unreachable!("{op:?} is gone before selection"),
        }
    }

    fn with_register(s: &mut S<'_>, value: Value, source: Value, op: X) {
        s.def(value);
        s.read(source, Role::Use);
        s.finish(op);
    }

    fn binary(s: &mut S<'_>, value: Value, form: &'static Form, args: [Value; 2], commutes: bool) {
        let source = Self::two_address(s, value, args, s.function[value].ty, commutes);
        s.finish(X::Binary(form, Ty::I32, source));
    }

    fn convert(s: &mut S<'_>, value: Value, form: &'static Form, size: Ty) {
        let source = s.function[value].args[0];
        s.def(value);
        let source = Self::source(s, source, s.function[source].ty, Role::Any);
        s.finish(X::Convert(form, size, source));
    }

    fn bitcast(s: &mut S<'_>, value: Value, source: Value) {
        let ty = s.function[value].ty;
        let from = s.function[source].ty;
        if let Some(address) = s.foldable_load(source) {
            let scalar = if ty == Ty::V128 { [Ty::F32, Ty::F64][usize::from(from.bytes() == 8)] } else { ty };
            let (form, size) = load_form(scalar);
            s.def(value);
            let address = Self::address(s, address, Role::Use);
            return s.finish(X::Read(form, size, Source::Memory(address)));
        }
        match (from, ty) {
            (Ty::I32, _) => Self::read(s, value, forms::MOVD_IN, from, source),
            (Ty::I64, _) => Self::read(s, value, forms::MOVQ_IN, from, source),
            (_, Ty::I32) => Self::with_register(s, value, source, X::Extract(forms::MOVD_OUT, ty)),
            (_, Ty::I64) => Self::with_register(s, value, source, X::Extract(forms::MOVQ_OUT, ty)),
            _ => Self::tied(s, value, source, X::Copy(from)),
        }
    }

    fn choose_float(s: &mut S<'_>, value: Value, flag: Value, yes: Value, no: Value) {
        let ty = s.function[value].ty;
        let [left, right, _] = s.function[flag].args;
        if let Op::FCmp(cond) = s.function[flag].op
            && s.function[left].ty == ty
            && Self::choose_by_mask(s, value, cond, [left, right], [yes, no])
        {
            return;
        }
        s.def(value);
        let (test, code) = match s.function[flag].op {
            Op::Cmp(_) => Self::condition(s, flag),
            _ => {
                s.read(flag, Role::Any);
                (Test::Zero(Ty::I8), cc::NE)
            }
        };
        s.read(no, Role::Tied);
        s.read(yes, Role::Late);
        s.finish(X::SelectFloat(test, code, ty));
    }

    /// Says whether there is an instruction for the comparison.
    fn choose_by_mask(
        s: &mut S<'_>,
        value: Value,
        cond: FloatCond,
        [left, right]: [Value; 2],
        [yes, no]: [Value; 2],
    ) -> bool {
        let ty = s.function[value].ty;
        let predicate = match cond {
            _ if cond.holds_for_nan() => {
                return Self::choose_by_mask(s, value, cond.inverse(), [left, right], [no, yes]);
            }
            FloatCond::GREATER | FloatCond::AT_LEAST => {
                return Self::choose_by_mask(s, value, cond.swapped(), [right, left], [yes, no]);
            }
            FloatCond::LESS if [yes, no] == [left, right] || [yes, no] == [right, left] => {
                let (single, double) =
                    if yes == left { (forms::MINSS, forms::MINSD) } else { (forms::MAXSS, forms::MAXSD) };
                Self::binary(s, value, by_type(ty, single, double), [yes, no], false);
                return true;
            }
            FloatCond::EQUAL => 0,
            FloatCond::LESS => 1,
            FloatCond::AT_MOST => 2,
            FloatCond::ORDERED => 7,
            _ => return false,
        };
        s.def(value);
        s.read(left, Role::Tied);
        s.read(right, Role::LateAny);
        s.read(yes, Role::Late);
        s.read(no, Role::Late);
        s.finish(X::Blend(ty, predicate));
        true
    }
}
