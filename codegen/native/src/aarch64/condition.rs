//! Selects what sets the flags for a branch, a conditional select or a flag's value.

use super::encode::{Word, arithmetic_immediate, invert, logical_immediate};
use super::op::{Op as A, Test};
use super::select::{Rules, S, size_of};
use super::{cc, forms};
use crate::lir::{Cond, FloatCond, Op, Overflow, Ty, Value};
use crate::machine::Select;
use crate::machine::{Kind, Role};
use smallvec::{SmallVec, smallvec};

/// A test, whose operands are ready but not yet added.
pub struct Condition {
    pub test: Test,
    pub operands: SmallVec<[Value; 2]>,
    /// The flag is 1 for this code.
    pub code: u32,
}

fn condition(word: Word, operands: &[Value], code: u32) -> Condition {
    Condition { test: Test(word, None), operands: operands.into(), code }
}

fn code_of(cond: Cond) -> u32 {
    match cond {
        Cond::Eq => cc::EQ,
        Cond::Ne => cc::NE,
        Cond::ULt => cc::LO,
        Cond::UGe => cc::HS,
        Cond::UGt => cc::HI,
        Cond::ULe => cc::LS,
        Cond::SLt => cc::LT,
        Cond::SGe => cc::GE,
        Cond::SGt => cc::GT,
        Cond::SLe => cc::LE,
    }
}

impl Rules {
    /// May add instructions, so it comes before any operand of the flag's user.
    pub fn condition(s: &mut S<'_>, flag: Value) -> Condition {
        let node = s.function[flag];
        let [left, right, _] = node.args;
        match node.op {
            Op::Cmp(cond) => Self::compare(s, cond, left, right),
            Op::FCmp(cond) => Self::compare_floats(s, cond, left, right),
            Op::Second if s.has_one_use(flag) => Self::overflow(s, left),
            _ => condition(forms::TST_IMM.plain(), &[flag], cc::NE),
        }
    }

    /// Adds `[result, test, others]`, where zero needs no register.
    pub fn flagged(s: &mut S<'_>, value: Value, condition: &Condition, word: Word, others: &[Value]) {
        s.def(value);
        for &operand in &condition.operands {
            s.read(operand, Role::Use);
        }
        let mut zeros = 0;
        for (index, &other) in others.iter().enumerate() {
            if s.function[other].ty.is_int() && s.function.as_constant(other) == Some(0) {
                zeros |= 1 << index;
            } else {
                s.read(other, Role::Use);
            }
        }
        s.finish(A::Flagged(condition.test, word, zeros));
    }

    pub fn set(s: &mut S<'_>, value: Value, condition: &Condition) {
        Self::flagged(s, value, condition, forms::CSET.plain().with((condition.code ^ 1) << 12), &[]);
    }

    /// A narrow integer in a whole 32-bit register.
    fn extended(s: &mut S<'_>, value: Value, is_signed: bool) -> Value {
        let ty = s.function[value].ty;
        if ty >= Ty::I32 || !is_signed && Self::clears_upper_bits(s.function, value) {
            return value;
        }
        let wide = s.temporary(Kind::Narrow);
        let form = if is_signed { forms::SBFM } else { forms::UBFM };
        Self::plain(s, wide, form.plain().bitfield(0, ty.bits() - 1), &[value]);
        wide
    }

    fn compare(s: &mut S<'_>, cond: Cond, left: Value, right: Value) -> Condition {
        let function = s.function;
        let ty = function[left].ty;
        let size = size_of(ty);
        let code = code_of(cond);
        let number = function.as_constant(right);
        if number == Some(0) && cond.is_equality() && function[left].op == Op::And && s.owns(left) {
            let [bits, mask, _] = function[left].args;
            match function.as_constant(mask).and_then(|mask| logical_immediate(size, ty.unsigned(mask) as i64)) {
                Some(field) => return condition(forms::TST_IMM.of(size).with(field), &[bits], code),
                None if ty == size => return condition(forms::TST.of(size), &[bits, mask], code),
                None => {}
            }
        }
        let left = Self::extended(s, left, cond.is_signed());
        let number =
            number.map(|number| if cond.is_signed() || ty == size { number } else { ty.unsigned(number) as i64 });
        if let Some(field) = number.and_then(arithmetic_immediate) {
            return condition(forms::CMP_IMM.of(size).with(field), &[left], code);
        }
        if let Some(field) = number.and_then(|number| arithmetic_immediate(number.checked_neg()?)) {
            return condition(forms::CMN_IMM.of(size).with(field), &[left], code);
        }
        let right = Self::extended(s, right, cond.is_signed());
        condition(forms::CMP.of(size), &[left, right], code)
    }

    fn compare_floats(s: &mut S<'_>, cond: FloatCond, left: Value, right: Value) -> Condition {
        let ty = s.function[left].ty;
        let flip = u32::from(cond.holds_for_nan());
        let code = match if cond.holds_for_nan() { cond.inverse() } else { cond } {
            FloatCond::EQUAL => cc::EQ,
            FloatCond::GREATER => cc::GT,
            FloatCond::AT_LEAST => cc::GE,
            FloatCond::LESS => cc::MI,
            FloatCond::AT_MOST => cc::LS,
            FloatCond::ORDERED => cc::VC,
            // The second comparison makes equal numbers look unordered.
            _ => {
                let test = Test(forms::FCMP.of(ty), Some(forms::FCCMP.of(ty)));
                return Condition { test, operands: smallvec![left, right], code: cc::VC ^ flip };
            }
        };
        match s.function.as_constant(right) {
            Some(0) => condition(forms::FCMP_ZERO.of(ty), &[left], code ^ flip),
            _ => condition(forms::FCMP.of(ty), &[left, right], code ^ flip),
        }
    }

    /// Whether a checked operation overflows, from its operands.
    pub fn overflow(s: &mut S<'_>, checked: Value) -> Condition {
        let node = s.function[checked];
        let operands = &node.args[..2];
        let is_signed = match node.op {
            Op::Checked(Overflow::SignedAdd) => return condition(forms::CMN.of(node.ty), operands, cc::VS),
            Op::Checked(Overflow::SignedSub) => return condition(forms::CMP.of(node.ty), operands, cc::VS),
            op => op == Op::Checked(Overflow::SignedMul),
        };
        let form = match (node.ty, is_signed) {
            (Ty::I32, true) => forms::SMULL,
            (Ty::I32, false) => forms::UMULL,
            (_, true) => forms::SMULH,
            (_, false) => forms::UMULH,
        };
        let product = s.temporary(Kind::Wide);
        Self::plain(s, product, form.plain(), operands);
        match (node.ty, is_signed) {
            (Ty::I32, true) => condition(forms::CMP_SXTW.plain(), &[product, product], cc::NE),
            (Ty::I32, false) => {
                let upper_half = logical_immediate(Ty::I64, -1 << 32).unwrap_or_default();
                condition(forms::TST_IMM.of(Ty::I64).with(upper_half), &[product], cc::NE)
            }
            (_, true) => {
                let low = s.temporary(Kind::Wide);
                Self::plain(s, low, forms::MUL.of(Ty::I64), operands);
                condition(forms::CMP.of(Ty::I64).shifted(2, 63), &[product, low], cc::NE)
            }
            (_, false) => condition(forms::CMP_IMM.of(Ty::I64), &[product], cc::NE),
        }
    }

    pub fn branch(s: &mut S<'_>, flag: Value) {
        if let Some((word, value)) = Self::branch_on_register(s, flag) {
            s.read(value, Role::Use);
            return s.finish(A::BranchOn(word));
        }
        let Condition { test, operands, code } = Self::condition(s, flag);
        for operand in operands {
            s.read(operand, Role::Use);
        }
        s.finish(A::Branch(test, code));
    }

    /// A branch on one bit, or on whether all are zero.
    fn branch_on_register(s: &S<'_>, flag: Value) -> Option<(Word, Value)> {
        let function = s.function;
        let node = &function[flag];
        let on_bit = |bit: u32| forms::TBZ.plain().with((bit / 32) << 31 | (bit % 32) << 19);
        let when =
            |word: Word, is_zero: bool| Word { bits: if is_zero { word.bits } else { invert(word.bits) }, ..word };
        let cond = match node.op {
            Op::Cmp(cond) => cond,
            Op::FCmp(_) | Op::Second => return None,
            _ => return Some((when(on_bit(0), false), flag)),
        };
        let [value, zero, _] = node.args;
        let ty = function[value].ty;
        function.as_constant(zero).filter(|&zero| zero == 0)?;
        if matches!(cond, Cond::SLt | Cond::SGe) {
            return Some((when(on_bit(ty.bits() - 1), cond == Cond::SGe), value));
        }
        let is_masked = function[value].op == Op::And && s.owns(value);
        let [bits, mask, _] = function[value].args;
        let mask = is_masked.then(|| function.as_constant(mask)).flatten().map(|mask| ty.unsigned(mask));
        match mask {
            _ if !cond.is_equality() => None,
            Some(mask) if mask.is_power_of_two() => Some((when(on_bit(mask.ilog2()), cond == Cond::Eq), bits)),
            _ if is_masked || ty < Ty::I32 && !Self::clears_upper_bits(function, value) => None,
            _ => Some((when(forms::CBZ.of(ty), cond == Cond::Eq), value)),
        }
    }
}
