//! Floating-point arithmetic, comparisons and intrinsics.

use super::intrinsic_table::FloatOp;
use super::{Scalar, Translator, call_runtime, one};
use crate::lir::{Cond, FloatCond, Op, Rounding, Ty, Value, Values, VectorOp, low_bits};
use ingot_bitcode::ir::{self, BinaryOp, Flags, InstId};

impl Translator<'_, '_> {
    pub(super) fn float_binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        let op = match op {
            BinaryOp::FAdd => Op::FAdd,
            BinaryOp::FSub => Op::FSub,
            BinaryOp::FMul => Op::FMul,
            BinaryOp::FDiv => Op::FDiv,
            _ => return self.call_math("fmod", &[left, right], self.b.ty(left)),
        };
        self.b.binary(op, left, right)
    }

    pub(super) fn note_strict_sum(&mut self, id: InstId, result: &[Value]) {
        let flags = match self.body[id].op {
            ir::Op::Binary(_, flags) => flags,
            ir::Op::Call(call) => call.flags,
            _ => return,
        };
        let is_sum = result.iter().any(|&part| self.b[part].op == Op::FAdd);
        self.b.has_strict_sum |= is_sum && !flags.contains(Flags::REASSOCIATE);
    }

    pub(super) fn negate_float(&mut self, ty: Scalar, value: Value) -> Values {
        let Scalar::Vector(lane, _) = ty else { return one(self.b.unary(Op::FNeg, value)) };
        let sign = self.b.constant(lane.as_int(), 1 << (lane.bits() - 1));
        let signs = self.b.add(Op::Splat, Ty::V128, &[sign]);
        one(self.b.binary(Op::Lanes(VectorOp::Xor, Ty::I64), value, signs))
    }

    pub(super) fn float_compare(&mut self, cond: FloatCond, left: Value, right: Value) -> Value {
        match cond.0 {
            0 | 15 => self.b.constant(Ty::I8, (cond.0 != 0).into()),
            _ => self.b.add(Op::FCmp(cond), Ty::I8, &[left, right]),
        }
    }

    pub(super) fn is_nan(&mut self, value: Value) -> Value {
        self.float_compare(FloatCond::UNORDERED, value, value)
    }

    /// Calls the C library's function for the first argument's type.
    fn call_math(&mut self, stem: &str, args: &[Value], result: Ty) -> Value {
        let suffix = if self.b.ty(args[0]) == Ty::F32 { "f" } else { "" };
        call_runtime(&mut self.b, self.unit, &format!("{stem}{suffix}"), args, &[result])[0]
    }

    pub(super) fn float_intrinsic(&mut self, op: FloatOp, result: Ty, args: &[Value]) -> Value {
        let value = args[0];
        let ty = self.b.ty(value);
        match op {
            FloatOp::Abs => self.b.unary(Op::FAbs, value),
            FloatOp::Sqrt => self.b.unary(Op::FSqrt, value),
            FloatOp::CopySign => self.copy_sign(value, args[1]),
            FloatOp::Fma | FloatOp::MulAdd if self.features.has_fma => self.b.add(Op::Fma, ty, args),
            FloatOp::Fma => self.call_math("fma", args, ty),
            FloatOp::MulAdd => {
                let product = self.b.binary(Op::FMul, value, args[1]);
                self.b.binary(Op::FAdd, product, args[2])
            }
            FloatOp::Round(mode) if self.features.has_rounding => self.b.unary(Op::FRound(mode), value),
            FloatOp::Round(mode) => {
                let name = match mode {
                    Rounding::Even => "roundeven",
                    Rounding::Down => "floor",
                    Rounding::Up => "ceil",
                    Rounding::TowardZero => "trunc",
                    Rounding::Current => "nearbyint",
                    Rounding::CurrentExact => "rint",
                };
                self.call_math(name, args, ty)
            }
            FloatOp::Choose(cond) => {
                let chosen = self.choose(cond, args[1], value);
                let is_missing = self.is_nan(value);
                self.b.select(is_missing, args[1], chosen)
            }
            FloatOp::Extreme(cond) => self.extreme(cond, value, args[1]),
            FloatOp::Library(name) => self.call_math(name, args, result),
            FloatOp::RoundAway if self.features.has_rounding => self.round_away(value),
            FloatOp::RoundAway => self.call_math("round", args, ty),
            FloatOp::AwayToInt | FloatOp::NearestInt => {
                let long = self.round_to_long(op, value);
                self.b.zero_extend(long, result)
            }
            FloatOp::PowerOfInt if let Some(exponent) = self.b.as_constant(args[1]) => self.power(value, exponent),
            FloatOp::PowerOfInt => {
                let name = if ty == Ty::F32 { "__powisf2" } else { "__powidf2" };
                call_runtime(&mut self.b, self.unit, name, args, &[ty])[0]
            }
            FloatOp::Classify => self.classify(value, self.b.as_constant(args[1]).unwrap_or(0)),
        }
    }

    fn copy_sign(&mut self, magnitude: Value, sign: Value) -> Value {
        let ty = self.b.ty(magnitude);
        let [magnitude, sign] = [magnitude, sign].map(|float| self.b.reinterpret(float, ty.as_int()));
        let magnitude = self.b.mask(magnitude, ty.bits() - 1);
        let sign = self.b.immediate(Op::And, sign, 1 << (ty.bits() - 1));
        let bits = self.b.binary(Op::Or, magnitude, sign);
        self.b.reinterpret(bits, ty)
    }

    /// Adding exactly a half would carry the number just below it up to one.
    fn round_away(&mut self, value: Value) -> Value {
        let ty = self.b.ty(value);
        let half = self.b.float(ty, 0.5);
        let nearly_half = self.b.as_constant(half).unwrap_or(0) - 1;
        let nearly_half = self.b.constant(ty, nearly_half);
        let step = self.copy_sign(nearly_half, value);
        let sum = self.b.binary(Op::FAdd, value, step);
        self.b.unary(Op::FRound(Rounding::TowardZero), sum)
    }

    fn round_to_long(&mut self, op: FloatOp, value: Value) -> Value {
        let whole = match (op, self.features.has_rounding) {
            (FloatOp::AwayToInt, false) => return self.call_math("lround", &[value], Ty::I64),
            (FloatOp::AwayToInt, true) => self.round_away(value),
            (_, false) => return self.b.add(Op::FloatToNearest, Ty::I64, &[value]),
            (_, true) => self.b.unary(Op::FRound(Rounding::CurrentExact), value),
        };
        self.b.add(Op::FloatToInt { is_signed: true }, Ty::I64, &[whole])
    }

    /// Multiplies in the order of the runtime's `__powidf2`.
    fn power(&mut self, base: Value, exponent: i64) -> Value {
        let ty = self.b.ty(base);
        let one = self.b.float(ty, 1.0);
        let mut product = None;
        let mut square = base;
        let mut rest = exponent.unsigned_abs();
        while rest != 0 {
            if rest & 1 != 0 {
                product = Some(product.map_or(square, |product| self.b.binary(Op::FMul, product, square)));
            }
            square = self.b.binary(Op::FMul, square, square);
            rest >>= 1;
        }
        let product = product.unwrap_or(one);
        if exponent < 0 { self.b.binary(Op::FDiv, one, product) } else { product }
    }

    /// The first if the comparison holds, and else the second.
    fn choose(&mut self, cond: FloatCond, first: Value, second: Value) -> Value {
        let holds = self.float_compare(cond, first, second);
        self.b.select(holds, first, second)
    }

    /// A minimum or maximum that gives NaN for NaN, and orders the two zeros.
    fn extreme(&mut self, cond: FloatCond, a: Value, b: Value) -> Value {
        let ty = self.b.ty(a);
        let chosen = self.choose(cond, a, b);
        let [a_bits, b_bits] = [a, b].map(|float| self.b.reinterpret(float, ty.as_int()));
        let joined = self.b.binary(if cond == FloatCond::LESS { Op::Or } else { Op::And }, a_bits, b_bits);
        let joined = self.b.reinterpret(joined, ty);
        let is_tied = self.float_compare(FloatCond::EQUAL, a, b);
        let ordered = self.b.select(is_tied, joined, chosen);
        let is_unordered = self.float_compare(FloatCond::UNORDERED, a, b);
        let nan = self.b.binary(Op::FAdd, a, b);
        self.b.select(is_unordered, nan, ordered)
    }

    /// The classes have the bits that `llvm.is.fpclass` gives them.
    fn classify(&mut self, value: Value, classes: i64) -> Value {
        let ty = self.b.ty(value);
        let fraction = if ty == Ty::F32 { 23 } else { 52 };
        let sign = 1i64 << (ty.bits() - 1);
        let normal = 1i64 << fraction;
        let infinity = low_bits(ty.bits() - 1) & -normal;
        let quiet = infinity | normal >> 1;
        let bits = self.b.reinterpret(value, ty.as_int());
        let magnitude = self.b.mask(bits, ty.bits() - 1);
        let mut ranges = vec![(0, magnitude, infinity + 1, quiet - 1), (1, magnitude, quiet, low_bits(ty.bits() - 1))];
        let by_size = [(0, 0), (1, normal - 1), (normal, infinity - 1), (infinity, infinity)];
        for (step, (least, most)) in (0..).zip(by_size) {
            ranges.push((6 + step, bits, least, most));
            ranges.push((5 - step, bits, least | sign, most | sign));
        }
        let mut is_member = self.b.constant(Ty::I8, 0);
        for (_, tested, least, most) in ranges.into_iter().filter(|(class, ..)| classes >> class & 1 != 0) {
            let distance = self.b.immediate(Op::Sub, tested, least);
            let is_inside = self.b.compare_with(Cond::ULe, distance, most.wrapping_sub(least));
            is_member = self.b.binary(Op::Or, is_member, is_inside);
        }
        is_member
    }
}
