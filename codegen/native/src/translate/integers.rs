//! Integers of up to 128 bits: arithmetic, comparison and resizing.

use super::{Translator, call_runtime, one};
use crate::lir::{Cond, Op, Ty, Value, Values};
use ingot_bitcode::ir::{BinaryOp, Flags, Predicate};

pub fn cond_of(predicate: Predicate) -> Cond {
    match predicate {
        Predicate::Ne => Cond::Ne,
        Predicate::UGt => Cond::UGt,
        Predicate::UGe => Cond::UGe,
        Predicate::ULt => Cond::ULt,
        Predicate::ULe => Cond::ULe,
        Predicate::SGt => Cond::SGt,
        Predicate::SGe => Cond::SGe,
        Predicate::SLt => Cond::SLt,
        Predicate::SLe => Cond::SLe,
        _ => Cond::Eq,
    }
}

fn pair(low: Value, high: Value) -> Values {
    Values::from_slice(&[low, high])
}

impl Translator<'_, '_> {
    pub(super) fn int(&mut self, bits: u32, number: u128) -> Values {
        let number = number & (u128::MAX >> (128 - bits));
        let low = self.b.constant(Ty::holding(bits), number as i64);
        if bits <= 64 { one(low) } else { pair(low, self.b.constant(Ty::I64, (number >> 64) as i64)) }
    }

    /// Clears the bits beyond an integer's width.
    pub(super) fn normalize(&mut self, bits: u32, mut parts: Values) -> Values {
        let last = parts.len() - 1;
        let own = bits - 64 * last as u32;
        if own < self.b.ty(parts[last]).bits() {
            parts[last] = self.b.mask(parts[last], own);
        }
        parts
    }

    /// An integer of up to 64 bits in a type that is at least as wide as its own.
    pub(super) fn extend(&mut self, value: Value, bits: u32, ty: Ty, is_signed: bool) -> Value {
        if !is_signed || bits == self.b.ty(value).bits() {
            return self.b.resize(value, ty, is_signed);
        }
        if bits == 1 {
            let flag = self.b.zero_extend(value, ty);
            return self.b.negate(flag);
        }
        let wide = self.b.zero_extend(value, ty.max(Ty::I32));
        let spare = i64::from(self.b.ty(wide).bits() - bits);
        let raised = self.b.immediate(Op::Shl, wide, spare);
        let extended = self.b.immediate(Op::AShr, raised, spare);
        self.b.zero_extend(extended, ty)
    }

    pub(super) fn resize(&mut self, parts: &[Value], from: u32, to: u32, is_signed: bool) -> Values {
        let is_signed = is_signed && to > from;
        let resized = match (parts, to > 64) {
            (&[low, high], true) => pair(low, self.extend(high, from - 64, Ty::I64, is_signed)),
            (_, true) => {
                let low = self.extend(parts[0], from, Ty::I64, is_signed);
                pair(low, if is_signed { self.b.immediate(Op::AShr, low, 63) } else { self.b.constant(Ty::I64, 0) })
            }
            (_, false) => one(self.extend(parts[0], from, Ty::holding(to), is_signed)),
        };
        self.normalize(to, resized)
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, bits: u32, left: &[Value], right: &[Value]) -> Values {
        self.int_binary(op, Flags::NONE, bits, left, right)
    }

    pub(super) fn with_number(&mut self, op: BinaryOp, bits: u32, left: &[Value], right: u128) -> Values {
        let right = self.int(bits, right);
        self.arithmetic(op, bits, left, &right)
    }

    pub(super) fn int_binary(&mut self, op: BinaryOp, flags: Flags, bits: u32, a: &[Value], b: &[Value]) -> Values {
        let result = match bits {
            ..=64 => one(self.narrow_binary(op, flags, bits, a[0], b[0])),
            _ => self.wide_binary(op, bits, a, b),
        };
        self.normalize(bits, result)
    }

    fn narrow_binary(&mut self, op: BinaryOp, flags: Flags, bits: u32, a: Value, b: Value) -> Value {
        use BinaryOp::*;
        let simple = match op {
            Add => Op::Add,
            Sub => Op::Sub,
            Mul => Op::Mul,
            And => Op::And,
            Or => Op::Or,
            Xor => Op::Xor,
            Shl => Op::Shl,
            _ => {
                let ty = self.b.ty(a);
                let is_signed = matches!(op, AShr | SDiv | SRem);
                let a = self.extend(a, bits, ty.max(Ty::I32), is_signed);
                let result = match op {
                    LShr => self.b.binary(Op::LShr, a, b),
                    AShr => self.b.binary(Op::AShr, a, b),
                    _ => {
                        let b = self.extend(b, bits, ty.max(Ty::I32), is_signed);
                        self.divide(op, flags, a, b)
                    }
                };
                return self.b.zero_extend(result, ty);
            }
        };
        self.b.binary(simple, a, b)
    }

    fn divide(&mut self, op: BinaryOp, flags: Flags, a: Value, b: Value) -> Value {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        if matches!(op, BinaryOp::SRem | BinaryOp::URem) {
            return self.b.remainder(is_signed, a, b);
        }
        match self.b.as_constant(b) {
            Some(divisor) if divisor != 0 && flags.contains(Flags::EXACT) => {
                self.b.divide_exactly(is_signed, a, divisor)
            }
            _ => self.b.binary(Op::Div { is_signed }, a, b),
        }
    }

    fn wide_binary(&mut self, op: BinaryOp, bits: u32, a: &[Value], b: &[Value]) -> Values {
        use BinaryOp::*;
        match op {
            Add | Sub => {
                let op = if op == Add { Op::Add } else { Op::Sub };
                let low = self.b.binary(op, a[0], b[0]);
                let (less, more) = if op == Op::Add { (low, b[0]) } else { (a[0], b[0]) };
                let carry = self.b.compare(Cond::ULt, less, more);
                let carry = self.b.zero_extend(carry, Ty::I64);
                let high = self.b.binary(op, a[1], b[1]);
                pair(low, self.b.binary(op, high, carry))
            }
            And | Or | Xor => (0..2).map(|part| self.narrow_binary(op, Flags::NONE, 64, a[part], b[part])).collect(),
            Mul => self.wide_multiply(a, b),
            Shl | LShr | AShr => {
                let a = self.resize(a, bits, 128, op == AShr);
                self.wide_shift(op, a[0], a[1], b[0])
            }
            _ => {
                let is_signed = matches!(op, SDiv | SRem);
                let mut arguments = self.resize(a, bits, 128, is_signed);
                arguments.extend(self.resize(b, bits, 128, is_signed));
                let name = match op {
                    SDiv => "__divti3",
                    UDiv => "__udivti3",
                    SRem => "__modti3",
                    _ => "__umodti3",
                };
                call_runtime(&mut self.b, self.unit, name, &arguments, &[Ty::I64; 2])
            }
        }
    }

    fn wide_multiply(&mut self, a: &[Value], b: &[Value]) -> Values {
        let is_extended = |parts: &[Value]| self.b.with_constant(Op::AShr, parts[1]) == Some((parts[0], 63));
        let is_signed = is_extended(a) && is_extended(b);
        let [low, mut high] = self.b.both_results(Op::MulWide { is_signed }, a[0], b[0]);
        if !is_signed {
            for (left, right) in [(a[0], b[1]), (a[1], b[0])] {
                let cross = self.b.binary(Op::Mul, left, right);
                high = self.b.binary(Op::Add, high, cross);
            }
        }
        pair(low, high)
    }

    fn wide_shift(&mut self, op: BinaryOp, low: Value, high: Value, amount: Value) -> Values {
        // Bits leave the source half and enter the other.
        let (source, other, own, inward, outward) = match op {
            BinaryOp::Shl => (low, high, Op::Shl, Op::Shl, Op::LShr),
            BinaryOp::LShr => (high, low, Op::LShr, Op::LShr, Op::Shl),
            _ => (high, low, Op::AShr, Op::LShr, Op::Shl),
        };
        let shifted = self.b.binary(own, source, amount);
        let kept = self.b.binary(inward, other, amount);
        let crossing = self.shift_by_rest(outward, source, amount);
        let mixed = self.b.binary(Op::Or, kept, crossing);
        let filler = if own == Op::AShr { self.b.immediate(own, source, 63) } else { self.b.constant(Ty::I64, 0) };
        let beyond = self.b.immediate(Op::And, amount, 64);
        let is_beyond = self.b.compare_with(Cond::Ne, beyond, 0);
        let source = self.b.select(is_beyond, filler, shifted);
        let other = self.b.select(is_beyond, shifted, mixed);
        if op == BinaryOp::Shl { pair(source, other) } else { pair(other, source) }
    }

    /// Shifts an `I32` or `I64` by its width less the amount. The result for an amount of zero is zero.
    pub(super) fn shift_by_rest(&mut self, op: Op, value: Value, amount: Value) -> Value {
        let ty = self.b.ty(value);
        let width = i64::from(ty.bits());
        match self.b.as_constant(amount).map(|amount| amount & (width - 1)) {
            Some(0) => self.b.constant(ty, 0),
            Some(amount) => self.b.immediate(op, value, width - amount),
            None => {
                let once = self.b.immediate(op, value, 1);
                let rest = self.b.immediate(Op::Xor, amount, -1);
                self.b.binary(op, once, rest)
            }
        }
    }

    pub(super) fn int_compare(&mut self, cond: Cond, bits: u32, a: &[Value], b: &[Value]) -> Value {
        let last = a.len() - 1;
        let ty = self.b.ty(a[last]);
        let own = bits - 64 * last as u32;
        let [left, right] = [a[last], b[last]].map(|top| self.extend(top, own, ty, cond.is_signed()));
        if last == 0 {
            return self.b.compare(cond, left, right);
        }
        if cond.is_equality() {
            let low = self.b.binary(Op::Xor, a[0], b[0]);
            let high = self.b.binary(Op::Xor, left, right);
            let difference = self.b.binary(Op::Or, low, high);
            return self.b.compare_with(cond, difference, 0);
        }
        let by_low = self.b.compare(cond.unsigned(), a[0], b[0]);
        let by_high = self.b.compare(cond, left, right);
        if self.b.as_constant(by_low) == Some(cond.holds(0, 0).into()) {
            return by_high;
        }
        let is_tied = self.b.compare(Cond::Eq, left, right);
        self.b.select(is_tied, by_low, by_high)
    }

    pub(super) fn is_negative(&mut self, bits: u32, parts: &[Value]) -> Value {
        let zero = self.int(bits, 0);
        self.int_compare(Cond::SLt, bits, parts, &zero)
    }
}
