//! Selects what sets the flags for a branch, a conditional move or a flag's value.
//!
//! The comparison is part of its user's instruction, and is made again for each user. The encoder drops one that
//! would find the flags set already.

use super::cc;
use super::op::{Source, Test};
use super::select::{Rules, S};
use crate::lir::{Cond, FloatCond, Op, Ty, Value};
use crate::machine::Role;

fn code_of(cond: Cond) -> u8 {
    match cond {
        Cond::Eq => cc::E,
        Cond::Ne => cc::NE,
        Cond::ULt => cc::B,
        Cond::UGe => cc::AE,
        Cond::UGt => cc::A,
        Cond::ULe => cc::BE,
        Cond::SLt => cc::L,
        Cond::SGe => cc::GE,
        Cond::SGt => cc::G,
        Cond::SLe => cc::LE,
    }
}

impl Rules {
    /// Adds the test's operands, and returns it with the condition code for which the flag is 1.
    pub fn condition(s: &mut S<'_>, flag: Value) -> (Test, u8) {
        Self::test_flag(s, flag, s.has_one_use(flag))
    }

    /// With `is_sole`, the node is needed nowhere else, so that its loads can be folded.
    pub fn test_flag(s: &mut S<'_>, flag: Value, is_sole: bool) -> (Test, u8) {
        let node = s.function[flag];
        let [left, right, _] = node.args;
        match node.op {
            Op::Cmp(cond) => Self::compare(s, cond, left, right, is_sole),
            Op::FCmp(cond) => Self::compare_floats(s, cond, left, right, is_sole),
            Op::Xor if s.function.as_constant(right) == Some(1) => {
                let (test, code) = Self::test_flag(s, left, is_sole && s.has_one_use(left));
                (test, code ^ 1)
            }
            Op::Trunc if s.function[left].bits <= 1 && is_sole => Self::compare_with_zero(s, Cond::Ne, left, true),
            _ => Self::compare_with_zero(s, Cond::Ne, flag, is_sole),
        }
    }

    fn operand(s: &mut S<'_>, value: Value, size: Ty, folds: bool) -> Source {
        if folds {
            return Self::source(s, value, size, Role::Any);
        }
        s.read(value, Role::Any);
        Source::Operand
    }

    fn compare(s: &mut S<'_>, cond: Cond, left: Value, right: Value, folds: bool) -> (Test, u8) {
        let ty = s.function[left].ty;
        match Self::immediate(s, right) {
            Some(0) => return Self::compare_with_zero(s, cond, left, folds),
            Some(number) => {
                let left = Self::operand(s, left, ty, folds);
                return (Test::Compare(ty, left, Source::Immediate(number)), code_of(cond));
            }
            None => {}
        }
        if folds && Self::load_of(s, left, ty).is_some() {
            let left = Self::source(s, left, ty, Role::Any);
            s.read(right, Role::Use);
            return (Test::Compare(ty, left, Source::Operand), code_of(cond));
        }
        s.read(left, Role::Use);
        (Test::Compare(ty, Source::Operand, Self::operand(s, right, ty, folds)), code_of(cond))
    }

    fn compare_with_zero(s: &mut S<'_>, cond: Cond, value: Value, folds: bool) -> (Test, u8) {
        let node = s.function[value];
        let code = match cond {
            Cond::SLt => cc::S,
            Cond::SGe => cc::NS,
            _ => code_of(cond),
        };
        if node.op == Op::And && cond.is_equality() && s.owns(value) {
            return Self::test_bits(s, value, code, folds);
        }
        if folds && Self::load_of(s, value, node.ty).is_some() {
            let memory = Self::source(s, value, node.ty, Role::Any);
            return (Test::Compare(node.ty, memory, Source::Immediate(0)), code);
        }
        s.read(value, Role::Any);
        (Test::Zero(node.ty), code)
    }

    /// `code` is [`cc::E`] or [`cc::NE`], for the result of an `and`.
    fn test_bits(s: &mut S<'_>, and: Value, code: u8, folds: bool) -> (Test, u8) {
        let function = s.function;
        let ty = function[and].ty;
        let [left, right, _] = function[and].args;
        let by_carry = if code == cc::NE { cc::B } else { cc::AE };
        let is_one = |value| function.as_constant(value) == Some(1);
        let bit = [(left, right), (right, left)].into_iter().find_map(|(shift, other)| {
            let [shifted, amount, _] = function[shift].args;
            match function[shift].op {
                _ if ty < Ty::I32 || !s.owns(shift) => None,
                Op::LShr if is_one(other) && function.as_constant(amount).is_none() => Some((shifted, amount)),
                Op::Shl if is_one(shifted) => Some((other, amount)),
                _ => None,
            }
        });
        if let Some((value, position)) = bit {
            s.read(value, Role::Use);
            s.read(position, Role::Use);
            return (Test::Bit(ty, Source::Operand), by_carry);
        }
        let mask = function.as_constant(right).map(|mask| ty.unsigned(mask));
        if let Some(mask) = mask.filter(|&mask| mask != 0) {
            let byte = mask.trailing_zeros() / 8;
            if let Some(address) = Self::load_of(s, left, ty).filter(|_| folds && mask >> (8 * byte) < 256) {
                let mut address = Self::address(s, address, Role::Use);
                address.displacement += byte as i32;
                let mask = Source::Immediate((mask >> (8 * byte)) as i32);
                return (Test::And(Ty::I8, Source::Memory(address), mask), code);
            }
            let size = if mask < 256 {
                Ty::I8
            } else if mask >> 32 == 0 {
                Ty::I32
            } else {
                Ty::I64
            };
            if size < Ty::I64 || i32::try_from(mask as i64).is_ok() {
                return (Test::And(size, Self::operand(s, left, size, folds), Source::Immediate(mask as i32)), code);
            }
            if mask.is_power_of_two() {
                s.read(left, Role::Use);
                return (Test::Bit(ty, Source::Immediate(mask.trailing_zeros() as i32)), by_carry);
            }
        }
        let left = Self::operand(s, left, ty, folds);
        s.read(right, Role::Use);
        (Test::And(ty, left, Source::Operand), code)
    }

    fn compare_floats(s: &mut S<'_>, cond: FloatCond, left: Value, right: Value, folds: bool) -> (Test, u8) {
        let ordered = if cond.holds_for_nan() { cond.inverse() } else { cond };
        let code = match ordered {
            FloatCond::LESS | FloatCond::AT_MOST => return Self::compare_floats(s, cond.swapped(), right, left, folds),
            FloatCond::GREATER => cc::A,
            FloatCond::AT_LEAST => cc::AE,
            FloatCond::EQUAL => cc::EQUAL_AND_ORDERED,
            FloatCond::DIFFERENT => cc::NE,
            _ => cc::NP,
        };
        let ty = s.function[left].ty;
        s.read(left, Role::Use);
        (Test::Float(ty, Self::operand(s, right, ty, folds)), code ^ u8::from(cond.holds_for_nan()))
    }
}
